// Where the files that come with the program are, found from its own executable. The strings last for ever.
//
// An install prefix has bin/warpbook, lib/warpbook/ and share/warpbook/, which is laid out like the source tree.
// CMake gives the ways from the first to the others, so those folders may be renamed and the prefix moved.
// A build tree has the simulator beside the program, and a file `data-folder` with the way to the source tree.
#pragma once

// Holds exercises/, solutions/, kernels/, simulator/include/ and so on.
const char *install_data_folder(void);
// A file or folder in that one.
const char *install_data_path(const char *relative);
// Holds libwarpbook-sim.so, when it was built; and in the tarball, the libraries that it needs, in carried/.
const char *install_library_folder(void);
