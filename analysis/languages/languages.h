/* The list of languages, and the questions that are put to all of them. */
#ifndef GCLIFE_LANGUAGES_H
#define GCLIFE_LANGUAGES_H

#include "language.h"

extern struct language language_c, language_cxx, language_crystal, language_nim, language_v,
        language_nit, language_stalin, language_guile, language_ecl, language_nix;
/* Stands for a language that gclife does not know, or could not recognise. */
extern struct language language_unknown;

/* Ends with null. */
extern struct language *const languages[];

#define FOR_EACH_LANGUAGE(item)                                                                    \
	for (struct language *const *item##_at = languages, *item; (item = *item##_at); item##_at++)

/* These search an executable. The second returns `language_unknown` if it cannot read the file. */
struct language *language_of_bytes(const void *bytes, size_t size);
struct language *language_of_executable(const char *path);

/* These three return null if no language fits. Their arguments may be null. */
struct language *language_of_host(const char *host);
struct language *language_of_code(const char *file, const char *symbol);
struct language *language_of_producer(const char *producer);

/* Returns a new string from the first language that reads the symbol, or null. */
char *languages_function_name(const char *symbol);
char *languages_variable_name(const char *symbol);
char *languages_whole_symbol(const char *symbol, const char *function);
char *languages_symbol_source(const char *symbol);

bool language_has_container(struct language *language, const char *type);
/* Returns the advice as one or more sentences. Only that for growth may be empty. */
const char *language_cure(const struct language *language, enum cure cure);

#endif
