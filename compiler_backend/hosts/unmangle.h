/* Turns a symbol into its name in the source language. The plugin needs no more of the hosts. */
#ifndef GCLIFE_UNMANGLE_H
#define GCLIFE_UNMANGLE_H

/* Uses the rules of `language`, or of every host if it is empty. Null if no rule applies. */
char *host_unmangle(const char *language, const char *symbol);

#endif
