# Folders that hold nothing of the user's own making. The sweep of home leaves them out, unless it
# is --destructive. What lies in `installed packages` or a `toolchain` counts as installed anywhere.
#
# paths: how the folder's path ends. `~/` ties it to home, and `*.x` is any name with that ending.
# markers: one of these must exist, seen from the folder. A common word always needs one.

packages:
  kind: installed packages
  paths: [node_modules, site-packages, dist-packages, bower_components, __pypackages__, jspm_packages, .pnpm-store]

package-stores:
  kind: installed packages
  paths: [pnpm/store, .yarn/cache, .yarn/unplugged, .yarn/berry/cache, .bun/install/cache, .npm/_cacache, .cargo/registry, .cargo/git, go/pkg/mod, .m2/repository, .ivy2/cache, .gradle/caches, .nuget/packages, .pub-cache/hosted, .pub-cache/git, .hex/packages, .cabal/packages, .julia/packages, .julia/artifacts, .conda/pkgs, .cocoapods/repos, .terraform/providers, .terraform.d/plugin-cache]

editor-extensions:
  kind: installed packages
  paths: [~/.vscode/extensions, ~/.vscode-server/extensions, ~/.vscode-insiders/extensions, ~/.vscode-oss/extensions, ~/.cursor/extensions, ~/.windsurf/extensions]

# Not the whole environment: people put keys in bin/activate, and in conda's etc/ and conda-meta/.
python-environment:
  kind: installed packages
  paths: [lib, lib64, Lib, include, Include, share]
  markers: [../pyvenv.cfg]

conda-environment:
  kind: installed packages
  paths: [bin, sbin, lib, lib64, Lib, libexec, Library, DLLs, include, share, man, ssl, pkgs]
  markers: [../conda-meta/history]

cocoapods:
  kind: installed packages
  paths: [Pods]
  markers: [Manifest.lock, Pods.xcodeproj]

vendored:
  kind: installed packages
  paths: [vendor]
  markers: [modules.txt, composer/installed.json]

ruby-gems:
  kind: installed packages
  paths: [gems]
  markers: [../specifications]

toolchains:
  kind: toolchain
  paths: [.rustup/toolchains, .nvm/versions, .pyenv/versions, .rbenv/versions, .rvm/rubies, .asdf/installs, .sdkman/candidates, .volta/tools, .ghcup/ghc, .stack/programs, .gradle/wrapper, .gradle/jdks, .m2/wrapper, .local/share/mise/installs, .local/share/uv/python, fnm/node-versions, .vscode-server/bin, .vscode-server/cli/servers, .linuxbrew/Cellar, Library/Android/sdk, Android/Sdk]

java:
  kind: toolchain
  paths: [bin, conf, include, jmods, legal, lib, man]
  markers: [../lib/jrt-fs.jar]

go:
  kind: toolchain
  paths: [api, bin, lib, misc, pkg, src, test]
  markers: [../src/runtime/runtime2.go]

google-cloud-sdk:
  kind: toolchain
  paths: [google-cloud-sdk]
  markers: [bin/gcloud]

mac-application:
  kind: toolchain
  paths: ['*.app']
  markers: [Contents/Info.plist]

# So is any folder with a CACHEDIR.TAG.
caches:
  kind: cache
  paths: [~/.cache, ~/Library/Caches, ~/Library/Developer/Xcode/DerivedData, __pycache__, .mypy_cache, .ruff_cache, .parcel-cache, .next/cache, .angular/cache, Cache/Cache_Data, Code Cache, GPUCache, Service Worker/CacheStorage]

# macOS shows a dialog when one app looks into another's container.
mac-containers:
  kind: other apps' data
  paths: [~/Library/Containers, ~/Library/Group Containers, ~/Library/Daemon Containers]

git-objects:
  kind: git objects
  paths: [.git/lfs]

media-libraries:
  kind: media library
  paths: ['*.photoslibrary', '*.musiclibrary', '*.tvlibrary', '*.imovielibrary', '*.fcpbundle', '*.lrdata', '*.lrlibrary', steamapps]
