#include "language.h"

/* A module belongs to the first language that claims it. Nix is written in C++, for instance. */
static const struct language *const languages[MOST_LANGUAGES + 1] = {
        &objects_of_guile, &objects_of_ecl, &objects_of_nix, &objects_of_crystal, &objects_of_cxx};

const struct language *language_of_module(const struct target *target,
                                          const struct target_module *module)
{
	const struct language *const *each = languages;
	while (*each && !(*each)->is_in(target, module))
		each++;
	return *each;
}

bool language_sets_stack_bottoms(const struct target *target, const struct target_module *module)
{
	for (const struct language *const *each = languages; *each; each++)
		if ((*each)->sets_stack_bottoms && (*each)->sets_stack_bottoms(target, module))
			return true;
	return false;
}
