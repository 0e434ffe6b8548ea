/* Reads the environment of one of ECL's threads, which has the thread's stacks and bindings. */
#include "ecl.h"

enum {
	WORD = sizeof(uintptr_t),
	ENVIRONMENT_WORDS = 112,
	MOST_WORDS = 1 << 28,
	MOST_THREADS = 1 << 16
};

/*
 * The offsets in words. A stack's start is followed by its top and its limit. The address of the
 * table of bindings follows its size. A row is used only if all of those fields fit each other.
 */
static const struct layout {
	size_t value_stack, binding_stack, bindings;
} layouts[] = {
        {70, 78, 74}, /* 21.2 and 24.5 */
        {68, 73, 77}, /* 26.5, and the snapshots of 2025 that still call themselves 24.5 */
};

/* `extra` is the size of the entry that the top points to, if that entry is in use. */
static bool read_stack(const uintptr_t *fields, size_t extra, struct module_range *used)
{
	*used = (struct module_range){fields[0], fields[1] + extra - fields[0]};
	return fields[0] >= TARGET_PAGE && fields[0] % WORD == 0 && used->size % WORD == 0 &&
	       used->size / WORD < MOST_WORDS && fields[2] > fields[0] &&
	       (fields[2] - fields[0]) / WORD < MOST_WORDS;
}

bool ecl_read_thread(const struct target *target, uintptr_t environment, struct ecl_thread *thread)
{
	uintptr_t words[ENVIRONMENT_WORDS];
	if (!target->read(target, environment, words, sizeof words))
		return false;
	thread->environment = (struct module_range){environment, sizeof words};
	for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
		const uintptr_t *bindings = words + layouts[i].bindings;
		thread->bindings = (struct module_range){*bindings, bindings[-1] * WORD};
		if (*bindings >= TARGET_PAGE && bindings[-1] < MOST_WORDS &&
		    read_stack(words + layouts[i].value_stack, 0, &thread->value_stack) &&
		    read_stack(words + layouts[i].binding_stack, 2 * (size_t)WORD,
		               &thread->binding_stack))
			return true;
	}
	return false;
}

static void list_thread(const struct target *target, uintptr_t process, root_taker *take,
                        void *data)
{
	struct ecl_thread thread;
	if (!ecl_read_thread(target, target_word(target, process, ECL_PROCESS_ENVIRONMENT),
	                     &thread))
		return;
	take(thread.environment, data);
	take(thread.value_stack, data);
	take(thread.binding_stack, data);
	take(thread.bindings, data);
}

/* One of the fields of cl_core is the vector of all threads. */
void ecl_list_roots(const struct target *target, const struct target_module *module,
                    root_taker *take, void *data)
{
	const struct reader reader = {.target = target};
	const struct module_symbol core = module_symbol(target, module, "cl_core");
	for (size_t field = 0; field < core.size / WORD; field++) {
		const uintptr_t vector = reader_word(&reader, core.address, (long)field),
		                elements = reader_word(&reader, vector, ECL_STRING_TEXT),
		                count = ecl_type_at(&reader, vector) == ECL_VECTOR
		                                ? reader_word(&reader, vector, ECL_STRING_LENGTH)
		                                : 0;
		for (long i = 0;
		     (size_t)i < count && i < MOST_THREADS &&
		     ecl_type_at(&reader, reader_word(&reader, elements, i)) == ECL_PROCESS;
		     i++)
			list_thread(target, reader_word(&reader, elements, i), take, data);
	}
}
