// Managed and pinned memory is mapped twice: at `address` for the host, and at `data` for the machine.
#pragma once

#include "simulator/machine/memory/buffer.h"

// Gives the buffer both views, all poison, and takes them back.
void host_view_map(Buffer *buffer);
void host_view_unmap(Buffer *buffer);

// Call when the host's turn with all of a buffer begins or ends; to end it, the host's view must be open throughout.
// It changes no byte, and leaves both views open. What it saves is time: protecting a view costs by its page tables,
// so a large buffer has one set of them, and this moves it.
void host_view_hand_over(const Buffer *buffer, bool to_host);
