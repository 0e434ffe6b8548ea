/*
 * The classes of a Crystal executable, by the type id that their instances begin with.
 *
 * The size of an instance comes from the code that allocates it, or from the table that the prelude
 * of `gclife crystal --trace` writes. The name comes from the first of these that the build has:
 * that table, the compiler's own table (since Crystal 1.17), the symbol of a constructor, or the
 * source line of an inlined constructor.
 */
#ifndef GCLIFE_CRYSTAL_CLASSES_H
#define GCLIFE_CRYSTAL_CLASSES_H

#include "naming.h"

enum { CRYSTAL_STRING_ID = 1, CRYSTAL_MOST_IDS = 1 << 20, CRYSTAL_MOST_FORMS = 4 };

struct crystal_class {
	char *name;     /* such as `Crystal type 123`, if the class's name cannot be proved */
	char *template; /* the name without arguments, or the class that its constructor is defined
	                   in */
	/* An instance has one of these forms. There are several only if the code leaves a doubt. */
	unsigned form_count;
	struct crystal_form {
		uint32_t size;
		bool may_be_atomic, may_be_scanned;
	} forms[CRYSTAL_MOST_FORMS];
};

struct crystal_classes *crystal_classes_new(const struct naming *naming);
void crystal_classes_free(struct crystal_classes *classes);

/* Every id of a class is below this number. */
uint32_t crystal_classes_limit(const struct crystal_classes *classes);
/* Returns null if the program makes no instance with this id. String has no class here. */
const struct crystal_class *crystal_classes_find(struct crystal_classes *classes, uint32_t id);
/* Returns where the executable's code lies. */
struct range crystal_classes_code(const struct crystal_classes *classes);

#endif
