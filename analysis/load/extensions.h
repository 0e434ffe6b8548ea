/* Everything that is read from a trace besides what reader/ itself knows. */
#ifndef GCLIFE_EXTENSIONS_H
#define GCLIFE_EXTENSIONS_H

#include "reader/events.h"

extern const struct reader_extension *const all_extensions[];

#endif
