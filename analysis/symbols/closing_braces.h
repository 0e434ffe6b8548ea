/*
 * Works around a fault in g++'s debug information. A constructor that is called within a braced
 * initialiser, as in `new Entry{id, string(60, 'x')}`, gets the line of its function's closing
 * brace. No constructor is really called there, so such a call takes the line of the code before
 * it.
 */
#ifndef GCLIFE_CLOSING_BRACES_H
#define GCLIFE_CLOSING_BRACES_H

#include "debug_info.h"

/*
 * Corrects a result of debug_info_lines() for the call at `address`. What the innermost function
 * calls there is not known, so its line is left alone. The result is the line that is right for it
 * if it calls a constructor. Only the source shows a brace, so nothing changes without the source.
 */
int closing_braces_mend(struct debug_info *info, uint64_t address, GArray *lines);

#endif
