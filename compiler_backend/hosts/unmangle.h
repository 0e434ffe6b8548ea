/* From a symbol to the name that its programmer wrote. It is all that the plugin needs of the
 * hosts. */
#ifndef GCLIFE_UNMANGLE_H
#define GCLIFE_UNMANGLE_H

/* Tries the language's own way, or with an unknown language each host's. Null if none applies. */
char *host_unmangle(const char *language, const char *symbol);

#endif
