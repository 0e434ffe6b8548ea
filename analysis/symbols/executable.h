/* What a program's file says about its language. */
#ifndef GCLIFE_EXECUTABLE_H
#define GCLIFE_EXECUTABLE_H

/* The gclife command for the language that it is written in, by a text of that language's library.
 */
const char *executable_language(const char *path);

#endif
