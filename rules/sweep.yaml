# The files that the sweep of home treats apart.

# Of the files over 1 MB, text is read and the rest is counted, but for the three lists below.

# By their endings. Always read, like settings files. A rotated log can begin with NUL bytes.
always-read: pem key ppk p8 p12 pfx jks keystore der asc kubeconfig log

# By their names, the typed commands that atuin, mcfly, nushell and IPython keep. Always read.
histories: history.db history.txt history.sqlite history.sqlite3

# By their endings. Not read, even with --destructive.
media: >-
  jpg jpeg png gif webp heic heif avif tif tiff bmp psd dng cr2 cr3 nef arw raf orf
  mp4 m4v mov mkv webm avi wmv mpg mpeg m2ts mp3 m4a m4b aac flac wav aiff ogg opus

# A folder with one of these is an environment or one version of a toolchain, wherever it lies.
environment-markers: pyvenv.cfg conda-meta bin Scripts

# In a cache or toolchain, environments are looked for a few folders down, and further below these.
environment-holders: envs venvs virtualenvs .virtualenvs environments .venv venv .tox .nox .pixi

# What people edit in one, as patterns from its top. These are read even in a cache or toolchain.
edited-in-environments: >-
  bin/*activate* Scripts/*ctivate* .env .envrc pyvenv.cfg pip.conf pip.ini .condarc condarc
  conda-meta/state etc/conda/activate.d/* etc/conda/deactivate.d/* etc/npmrc etc/gemrc .npmrc
  lib/node_modules/npm/npmrc lib/python*/site-packages/sitecustomize.py etc/php.ini go.env
  conf/settings.xml conf/net.properties init.d/*.gradle
