/* Finds the memory from glibc's malloc that waiting objects point to, by the chunks' headers. */
#include "backlog_search.h"
#include "base/word_table.h"
#include "libgc/libgc.h"
#include "libgc/peek.h"

enum { ALIGNMENT = 16, SMALLEST_CHUNK = 32, PREVIOUS_IN_USE = 1, IS_MAPPED = 2, FLAG_BITS = 7 };
/* A chunk that more objects than this point to is something that they share, and do not own. */
enum { MOST_CLAIMS = 4 };
enum { OBJECTS_WALKED = 9, CHUNKS_PER_WALK = 512, WORDS_PER_CHUNK = 128 };

struct claim {
	uintptr_t address;
	uintptr_t size; /* 0 if the address is not that of a chunk in use */
	struct finalizable *owner;
	uintptr_t claims;
};

bool backlog_may_be_chunk(uintptr_t word)
{
	enum { LOWEST_BITS = 22, HIGHEST_BITS = 48 };
	return word % ALIGNMENT == 0 && word >> LOWEST_BITS && !(word >> HIGHEST_BITS) &&
	       !libgc.GC_base((void *)word);
}

/* A chunk follows the previous chunk's size and its own. The next chunk says that it is in use. */
static uintptr_t size_of_chunk(uintptr_t address)
{
	enum { LARGEST_BITS = 40 };
	uintptr_t head[2], next;
	if (!peek(address - sizeof head, head, sizeof head))
		return 0;
	const uintptr_t size = head[1] & ~(uintptr_t)FLAG_BITS, start = address - sizeof head;
	if (size < SMALLEST_CHUNK || size % ALIGNMENT || size >> LARGEST_BITS)
		return 0;
	/* From glibc 2.43 on, the size of a mapped chunk leaves out its head. */
	if (head[1] & IS_MAPPED)
		return (head[1] & FLAG_BITS) == IS_MAPPED && (start - head[0]) % PEEK_PAGE == 0 &&
		                       ((start + size) % PEEK_PAGE == 0 ||
		                        (address + size) % PEEK_PAGE == 0)
		               ? size
		               : 0;
	return peek(start + size + sizeof next, &next, sizeof next) && next & PREVIOUS_IN_USE &&
	                       !(next & (ALIGNMENT / 2)) && next >= ALIGNMENT &&
	                       !(next >> LARGEST_BITS)
	               ? size
	               : 0;
}

static void add_claims(struct word_table *claims, struct finalizable *object)
{
	for (size_t i = 0; i < finalizable_words(object); i++) {
		const uintptr_t word = object->words[i];
		struct claim *claim = word ? word_table_find(claims, word) : NULL;
		if (!claim && object->is_waiting && backlog_may_be_chunk(word) &&
		    (claim = word_table_add(claims, word)))
			*claim = (struct claim){word, size_of_chunk(word), NULL, 0};
		if (!claim || claim->owner == object)
			continue;
		claim->claims++;
		claim->owner = finalizable_wins(object, claim->owner) ? object : claim->owner;
	}
}

static bool is_owned(const struct claim *claim)
{
	return claim && claim->size && claim->claims <= MOST_CLAIMS && claim->owner &&
	       claim->owner->is_waiting;
}

/* Returns the bytes of the chunks that an object's own lead to, and that nobody has claimed. */
static uint64_t walk(struct word_table *claims, const struct finalizable *object)
{
	static struct claim queue[CHUNKS_PER_WALK];
	static uintptr_t words[WORDS_PER_CHUNK];
	size_t count = 0, tries = 0;
	uint64_t sum = 0;
	for (size_t i = 0; i < finalizable_words(object); i++) {
		const struct claim *claim =
		        object->words[i] ? word_table_find(claims, object->words[i]) : NULL;
		if (is_owned(claim) && claim->owner == object)
			queue[count++] = *claim;
	}
	for (size_t next = 0; next < count && tries < CHUNKS_PER_WALK - BACKLOG_WORDS; next++) {
		const size_t usable = queue[next].size - ALIGNMENT,
		             size = usable < sizeof words ? usable : sizeof words;
		const size_t read =
		        peek(queue[next].address, words, size) ? size / sizeof *words : 0;
		for (size_t i = 0; i < read && tries < CHUNKS_PER_WALK - BACKLOG_WORDS; i++) {
			struct claim *claim;
			if (!backlog_may_be_chunk(words[i]) || word_table_find(claims, words[i]) ||
			    !(claim = word_table_add(claims, words[i])))
				continue;
			queue[count] = *claim =
			        (struct claim){words[i], size_of_chunk(words[i]), NULL, 0};
			sum += claim->size;
			count += claim->size != 0;
			tries++;
		}
	}
	return sum;
}

static bool are_alike(const struct finalizable *one, const struct finalizable *other)
{
	return one->finalizer == other->finalizer && one->malloc_bytes == other->malloc_bytes &&
	       !other->is_estimated;
}

/*
 * Following every object's chunks would take too long. So a few alike objects are followed, and all
 * get the mean. The largest is left out of it, since the first to be followed gets what is shared.
 */
static void add_indirect_bytes(struct word_table *claims, const struct backlog_search *search,
                               const struct finalizable first)
{
	uint64_t sum = 0, largest = 0, count = 0;
	FOR_EACH_FINALIZABLE(object, search)
	{
		if (count == OBJECTS_WALKED || !are_alike(&first, object))
			continue;
		const uint64_t bytes = walk(claims, object);
		sum += bytes;
		largest = bytes > largest ? bytes : largest;
		count++;
	}
	FOR_EACH_FINALIZABLE(object, search)
	{
		if (!are_alike(&first, object))
			continue;
		object->malloc_bytes += count > 1 ? (sum - largest) / (count - 1) : 0;
		object->is_estimated = true;
	}
}

uint64_t backlog_find_malloc_bytes(const struct backlog_search *search)
{
	enum { MOST_SORTS = 8 };
	struct word_table claims = {.entry_words = sizeof(struct claim) / sizeof(uintptr_t)};
	uint64_t sum = 0;
	unsigned sorts = 0;
	FOR_EACH_FINALIZABLE(object, search)
	{
		object->malloc_bytes = object->is_estimated = 0;
		if (object->is_waiting)
			add_claims(&claims, object);
	}
	FOR_EACH_FINALIZABLE(object, search)
	if (!object->is_waiting && claims.count)
		add_claims(&claims, object);
	for (const struct claim *claim = NULL; (claim = word_table_next(&claims, claim));)
		if (is_owned(claim))
			claim->owner->malloc_bytes += claim->size;
	FOR_EACH_FINALIZABLE(object, search)
	{
		if (object->malloc_bytes && !object->is_estimated && sorts++ < MOST_SORTS)
			add_indirect_bytes(&claims, search, *object);
		sum += object->malloc_bytes;
	}
	word_table_clear(&claims);
	return sum;
}
