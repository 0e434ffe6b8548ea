/*
 * Shows frames of text. A terminal is redrawn in place; other output gets one frame after another.
 */
#ifndef GCLIFE_SCREEN_H
#define GCLIFE_SCREEN_H

#include <stdbool.h>

void screen_open(void);
void screen_close(void);
/*
 * Returns the terminal's height, or UINT_MAX if the output is not a terminal. It also reads the
 * width again, since the window may have been resized.
 */
unsigned screen_lines(void);
/* Returns false if the output cannot be written. */
bool screen_show(const char *text);
/* Waits, but no longer than until `descriptor` is readable. Returns false if the user quits. */
bool screen_wait(int milliseconds, int descriptor);

#endif
