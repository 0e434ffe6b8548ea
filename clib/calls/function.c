#include "function.h"

#include <stdio.h>

struct function **functions;
uint32_t function_count;
static struct table table;

static uint64_t hash_text(uint64_t hash, const char *text)
{
	for (; *text; text++)
		hash = hash_mix(hash, (unsigned char)*text);
	return hash;
}

static bool is_same(const struct gclife_function *one, const struct gclife_function *other)
{
	return one->address == other->address && one->line == other->line &&
	       one->arity == other->arity && strcmp(one->name, other->name) == 0 &&
	       strcmp(one->module, other->module) == 0 && strcmp(one->file, other->file) == 0;
}

static const char *label_of(const struct gclife_function *is)
{
	const size_t size = strlen(is->module) + strlen(is->name) + sizeof "0x0123456789abcdef";
	char *label = memory_keep(size);
	if (label && is->address)
		(void)snprintf(label, size, "%p", is->address);
	else if (label)
		(void)snprintf(label, size, "%s:%s/%d", is->module, is->name, is->arity);
	return label;
}

/* The strings are copied, because the library that holds them may be unloaded. */
static bool keep_texts(struct function *function)
{
	struct gclife_function *is = &function->is;
	const char **texts[] = {&is->module, &is->name,       &is->parameters,
	                        &is->file,   &function->host, &function->source};
	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
		if (!(*texts[i] = memory_keep_text(*texts[i])))
			return false;
	return (function->label = label_of(is));
}

static struct function *add(const struct gclife_function *definition, const char *host,
                            const char *source, uint64_t hash)
{
	static struct region numbers;
	if (function_count + 1 == MAX_FUNCTIONS ||
	    !region_reserve(&numbers, MAX_FUNCTIONS * sizeof(void *)))
		return NULL;
	functions = numbers.start;
	struct function *function = memory_keep(sizeof *function);
	if (!function)
		return NULL;
	function->is = *definition;
	function->host = host;
	function->source = source;
	function->node.hash = hash;
	if (!keep_texts(function) || !table_add(&table, &function->node))
		return NULL;
	function->number = ++function_count;
	return functions[function_count] = function;
}

struct function *function_defined(const struct gclife_function *definition, const char *host,
                                  const char *source, bool *is_new)
{
	const uint64_t hash = hash_text(hash_mix(definition->line, (uintptr_t)definition->address),
	                                definition->name);
	*is_new = false;
	for (struct node *node = table_chain(&table, hash); node; node = node->next) {
		struct function *function =
		        (void *)((char *)node - offsetof(struct function, node));
		if (node->hash == hash && is_same(&function->is, definition) &&
		    strcmp(function->source, source) == 0)
			return function;
	}
	*is_new = true;
	return add(definition, host, source, hash);
}

struct function *function_at(const void *address)
{
	bool is_new;
	return function_defined(&(struct gclife_function){"", "", "", "", 0, -1, address}, "", "",
	                        &is_new);
}
