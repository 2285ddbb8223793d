// Where `warpbook setup` keeps what it installs. In such a folder:
//
//     cuda-12/, cuda-13/   links to toolkits, each made only once its toolkit is whole and has been tried
//     root/                Debian packages that were unpacked for want of root
//     bin/                 gcc and its companions, when they lie in root/
#pragma once

// Root installs here, for every user.
#define TOOLS_SHARED_FOLDER "/opt/warpbook-tools"

// $WARPBOOK_TOOLS; else root's shared folder; else `warpbook` in the user's data folder. It lasts for ever.
const char *tools_folder(void);
// Puts its bin/ at the front of PATH, if there is one.
void tools_put_on_path(void);
