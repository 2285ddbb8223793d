// Words of the simulator's that the runner looks for, in order to add what only the source can tell.
#pragma once

// In an `uninitialized` finding, it begins the description of a variable whose name PTX does not have.
#define PHRASE_LOCAL "a local "
