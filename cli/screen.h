/* A terminal that is redrawn in place. Without one, the frames follow each other. */
#ifndef GCLIFE_SCREEN_H
#define GCLIFE_SCREEN_H

#include <stdbool.h>

void screen_open(void);
void screen_close(void);
/* UINT_MAX for no terminal. */
unsigned screen_lines(void);
/* False if the output cannot be written. */
bool screen_show(const char *text);
/* Returns early when `descriptor` is readable. False if the user has asked to stop. */
bool screen_wait(int milliseconds, int descriptor);

#endif
