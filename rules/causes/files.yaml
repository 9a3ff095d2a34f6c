# Why a file or folder cannot be opened. {0} and {1} are details, and {line} is a line number.
kernel-file: is a file of the kernel's, not a regular file
fifo: is a FIFO, not a regular file
folder: is a folder, not a regular file
device: is a device or socket, not a regular file
vanished: vanished during the audit
system-error: 'cannot be read: {0}'
unexpected: cannot be read ({0})
too-large: is larger than {0} MB
not-utf-8: is not UTF-8 text (is it UTF-16?); save it as UTF-8
link-above-tree: links to a folder above the tree
link-to-home: links to the home folder, or above it
link-to-kernel: links to a folder of the kernel's
refused-by-windows: has a path that Windows refuses; rename it, or turn on LongPathsEnabled
network-share: is a network share that a setting or link points to; it is not opened, since Windows would send that host your login
unlistable: cannot be listed
other-file-system: is on another file system, which the sweep does not enter
cloud-placeholder: is kept in the cloud, and the sweep does not fetch it
