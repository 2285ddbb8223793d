// Tells how far the device has got, about ten times a second of real time. Nothing else in a run depends on it.
#pragma once

#include "simulator/findings/sink.h"
#include "simulator/machine/machine.h"

void progress_start(Machine *machine, RecordSink sink);
