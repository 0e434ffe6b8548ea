/*
 * Finds the open descriptors that waiting objects have, as a number or as the address of a FILE.
 *
 * Any small number may look like a descriptor. So a field counts only if it has many different open
 * descriptors among the objects of one sort, and if it has a possible descriptor in nearly all.
 */
#include "backlog_search.h"
#include "base/memory.h"
#include "base/process.h"
#include "kernel.h"
#include "libgc/peek.h"

#include <fcntl.h>
#include <stdio.h>

enum { FEWEST_DESCRIPTORS = 16, LONGEST_GAP = 256, MOST_DESCRIPTORS = 1 << 20, MOST_SORTS = 64 };
enum { NONE = -1, IMPOSSIBLE = -2 };

struct descriptor {
	bool is_open, is_taken;
	struct finalizable *owner; /* for the field that is being tried */
};

struct descriptors {
	struct descriptor *all;
	int count;
};

/* A field is an int at an index, or else a FILE whose address is the word at half that index. */
struct field {
	size_t index;
	bool is_file;
};

static struct descriptors list_descriptors(struct region *memory)
{
	int highest = -1, open = 0;
	for (int number = 0; number <= highest + LONGEST_GAP && number < MOST_DESCRIPTORS;
	     number++) {
		if (!region_reserve(memory, (size_t)(number + 1) * sizeof(struct descriptor)))
			return (struct descriptors){0};
		if (number <= STDERR_FILENO || kernel_call(SYS_fcntl, number, F_GETFD) < 0)
			continue;
		((struct descriptor *)memory->start)[highest = number].is_open = true;
		open++;
	}
	return (struct descriptors){memory->start, open < FEWEST_DESCRIPTORS ? 0 : highest + 1};
}

static int number_in_file(uintptr_t address)
{
	enum { MAGIC = 0xfbad, MAGIC_SHIFT = 16 };
	unsigned words[offsetof(FILE, _fileno) / sizeof(int) + 1];
	return backlog_may_be_chunk(address) && peek(address, words, sizeof words) &&
	                       *words >> MAGIC_SHIFT == MAGIC
	               ? (int)words[sizeof words / sizeof *words - 1]
	               : NONE;
}

static int number_in(const struct descriptors *descriptors, const struct finalizable *object,
                     struct field field)
{
	int number;
	memcpy(&number, (const char *)object->words + field.index * sizeof number, sizeof number);
	number = field.is_file ? number_in_file(object->words[field.index / 2]) : number;
	if (number < NONE || number > 2 * descriptors->count + LONGEST_GAP)
		return IMPOSSIBLE;
	return number >= 0 && number < descriptors->count && descriptors->all[number].is_open
	               ? number
	               : NONE;
}

static bool are_of_one_sort(const struct finalizable *one, const struct finalizable *other)
{
	return one->finalizer == other->finalizer && one->size == other->size;
}

/* Gives each descriptor to its best claimant. Returns false if the field is no descriptor. */
static bool find_owners(const struct descriptors *descriptors, const struct backlog_search *search,
                        const struct finalizable *sort, struct field field)
{
	enum { PART_IMPOSSIBLE = 10 };
	size_t objects = 0, impossible = 0, different = 0;
	for (int i = 0; i < descriptors->count; i++)
		descriptors->all[i].owner = NULL;
	FOR_EACH_FINALIZABLE(object, search)
	{
		if (!are_of_one_sort(sort, object))
			continue;
		const int number = number_in(descriptors, object, field);
		struct descriptor *descriptor = number < 0 ? NULL : &descriptors->all[number];
		objects++;
		impossible += number == IMPOSSIBLE;
		different += descriptor && !descriptor->owner;
		if (descriptor && finalizable_wins(object, descriptor->owner))
			descriptor->owner = object;
		if (objects > FEWEST_DESCRIPTORS * PART_IMPOSSIBLE && impossible > objects / 2)
			return false;
	}
	return different >= FEWEST_DESCRIPTORS && impossible <= objects / PART_IMPOSSIBLE;
}

static uint64_t try_field(const struct descriptors *descriptors,
                          const struct backlog_search *search, const struct finalizable *sort,
                          struct field field)
{
	uint64_t sum = 0;
	if (!find_owners(descriptors, search, sort, field))
		return 0;
	for (int i = 0; i < descriptors->count; i++) {
		struct descriptor *descriptor = &descriptors->all[i];
		if (!descriptor->owner || descriptor->is_taken)
			continue;
		descriptor->is_taken = true;
		descriptor->owner->descriptors += descriptor->owner->is_waiting;
		sum += descriptor->owner->is_waiting;
	}
	return sum;
}

/* Lists one waiting object of each sort that has enough of them, and returns how many. */
static size_t list_sorts(const struct backlog_search *search, const struct finalizable **sorts)
{
	size_t counts[MOST_SORTS] = {0}, known = 0, kept = 0;
	FOR_EACH_FINALIZABLE(object, search)
	{
		size_t i = 0;
		object->descriptors = 0;
		while (object->is_waiting && i < known && !are_of_one_sort(sorts[i], object))
			i++;
		if (!object->is_waiting || i == MOST_SORTS)
			continue;
		known += i == known;
		sorts[i] = object;
		counts[i]++;
	}
	for (size_t i = 0; i < known; i++)
		if (counts[i] >= FEWEST_DESCRIPTORS)
			sorts[kept++] = sorts[i];
	return kept;
}

/* A FILE proves itself, so those fields are tried before the plain numbers. */
uint64_t backlog_find_descriptors(const struct backlog_search *search)
{
	const struct finalizable *sorts[MOST_SORTS];
	const size_t count = list_sorts(search, sorts);
	if (!count || process_is_sandboxed())
		return 0;
	struct region memory = {0};
	const struct descriptors descriptors = list_descriptors(&memory);
	uint64_t sum = 0;
	for (size_t step = 2; descriptors.count && step; step--)
		for (size_t sort = 0; sort < count; sort++)
			for (size_t i = 0; i < 2 * finalizable_words(sorts[sort]); i += step)
				sum += try_field(&descriptors, search, sorts[sort],
				                 (struct field){i, step == 2});
	region_release(&memory);
	return sum;
}
