#include "answer.h"

#include "languages/languages.h"
#include "names/homonyms.h"

static int most_bytes_first(const void *left, const void *right)
{
	const struct step *a = *(struct step *const *)left, *b = *(struct step *const *)right;
	if (a->bytes != b->bytes)
		return a->bytes > b->bytes ? -1 : 1;
	return (a->retained < b->retained) - (a->retained > b->retained);
}

struct answer why_answer(const struct why *why, const char *type)
{
	struct answer answer = {.type = type ? type : why->type, .paths = g_ptr_array_new()};
	FOR_EACH (struct step, step, why->steps.all) {
		if (!step->objects ||
		    (answer.type && strcmp(step->name, answer.type) != 0 &&
		     strcmp(homonyms_plain(why->model, step->name), answer.type) != 0))
			continue;
		g_ptr_array_add(answer.paths, step);
		answer.objects += step->objects;
		answer.bytes += step->bytes;
	}
	g_ptr_array_sort(answer.paths, most_bytes_first);
	return answer;
}

bool why_is_at_exit(const struct why *why)
{
	FOR_EACH (const struct chosen, chosen, why->chosen)
		if (!chosen->snapshot->at_exit)
			return false;
	return true;
}

GPtrArray *path_steps(const struct step *last)
{
	GPtrArray *steps = g_ptr_array_new();
	for (; last; last = last->parent)
		g_ptr_array_insert(steps, 0, (void *)last);
	return steps;
}

const struct cause *path_cause(const struct step *last)
{
	while (last && !last->cause.holder)
		last = last->parent;
	return last ? &last->cause : NULL;
}

enum heap_container path_container(const struct step *last)
{
	while (last->parent && !last->container)
		last = last->parent;
	return last->container;
}

const char *cause_cure(const struct why *why, const struct cause *cause)
{
	return language_cure(why->language, cause->is_variable       ? CURE_NUMBER_IN_VARIABLE
	                                    : cause->is_pointer_free ? CURE_NUMBER_IN_DATA
	                                                             : CURE_NUMBER_IN_FIELD);
}
