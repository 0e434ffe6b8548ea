#include "spare_capacity.h"

struct search {
	const struct storage_pointer *pointer;
	const uintptr_t *storage;
	spare_taker *take;
	void *data;
};

/* Offers the whole words between two offsets in the storage, unless they are all zero. */
static void offer(const struct search *search, enum heap_container container, uint64_t start,
                  uint64_t end)
{
	size_t first = (start + HEAP_WORD - 1) / HEAP_WORD;
	const size_t last = (end < search->pointer->size ? end : search->pointer->size) / HEAP_WORD;
	while (first < last && !search->storage[first])
		first++;
	if (first < last)
		search->take(search->data, container, first, last);
}

/* C++ */

/* libgc rounds a size up, but never to more than twice as much and one granule. */
static bool fills_storage(const struct storage_pointer *pointer, uintptr_t bytes)
{
	return bytes && bytes <= pointer->size && pointer->size <= 2 * bytes + 2 * HEAP_WORD;
}

/*
 * An iterator of libstdc++'s deque has the current element, the start and the end of its block, and
 * the slot of the map that points to that block. `word` is the second of those.
 */
static bool is_deque_iterator(const struct target *target, const uintptr_t *word)
{
	return word[2] >= TARGET_PAGE && word[2] % HEAP_WORD == 0 &&
	       target_word(target, word[2], 0) == word[0];
}

/* A deque has its map, the map's length, and the iterators of its start and its end. */
static bool has_map_before(const struct storage_pointer *pointer, size_t distance)
{
	const uintptr_t *word = &pointer->words[pointer->index];
	if (pointer->index < distance)
		return false;
	const uintptr_t *map = word - distance;
	return map[1] <= UINT32_MAX && word[2] - map[0] < map[1] * HEAP_WORD;
}

static void find_in_deque(const struct target *target, const struct search *search)
{
	enum { TO_MAP_FROM_START = 3, TO_MAP_FROM_END = 7 };
	const struct storage_pointer *pointer = search->pointer;
	const uintptr_t *word = &pointer->words[pointer->index], bytes = word[1] - word[0];
	const bool is_start = has_map_before(pointer, TO_MAP_FROM_START);
	if (!(is_start || has_map_before(pointer, TO_MAP_FROM_END)) ||
	    !fills_storage(pointer, bytes))
		return;
	const uintptr_t current = word[-1] - word[0];
	if (current < bytes && is_deque_iterator(target, word))
		offer(search, HEAP_CXX_DEQUE, is_start ? 0 : current, is_start ? current : bytes);
}

/*
 * A vector has its start, the end of its elements and the end of its capacity. A deque's iterator
 * that is at the start of a block looks like an empty vector, but for the word after it.
 */
static void find_in_vector(const struct target *target, const struct search *search)
{
	const struct storage_pointer *pointer = search->pointer;
	const uintptr_t *word = &pointer->words[pointer->index], used = word[1] - word[0],
	                capacity = word[2] - word[0];
	if (used < capacity && fills_storage(pointer, capacity) &&
	    (used || pointer->index + 3 >= pointer->count || !is_deque_iterator(target, word + 1)))
		offer(search, HEAP_CXX_VECTOR, used, capacity);
}

/* Crystal */

/*
 * Returns the greatest size that an element can have. An element with pointers has whole words, but
 * libgc's rounding may hide how many. So each offset below errs on the side of the used elements.
 */
static uint64_t widest_element(const struct storage_pointer *pointer, uint64_t capacity)
{
	return capacity ? pointer->size / capacity / HEAP_WORD * HEAP_WORD : 0;
}

/* After `shift`, the buffer points past the elements that were removed. */
static void find_in_array(const struct search *search)
{
	const struct storage_pointer *pointer = search->pointer;
	struct {
		uint32_t type, size, capacity, shifted;
	} array;
	memcpy(&array, pointer->words, sizeof array);
	const uint64_t widest = widest_element(pointer, array.capacity),
	               element = array.shifted ? pointer->offset / array.shifted : widest;
	if (!element || element > widest || element * array.shifted != pointer->offset ||
	    (uint64_t)array.shifted + array.size > array.capacity)
		return;
	offer(search, HEAP_CRYSTAL_ARRAY, 0, pointer->offset);
	offer(search, HEAP_CRYSTAL_ARRAY, pointer->offset + element * array.size, pointer->size);
}

static void find_in_ring(const struct search *search)
{
	struct {
		uint32_t type, start, size, capacity;
	} deque;
	memcpy(&deque, search->pointer->words, sizeof deque);
	const uint64_t widest = widest_element(search->pointer, deque.capacity),
	               end = (uint64_t)deque.start + deque.size,
	               wrapped = end > deque.capacity ? end - deque.capacity : 0;
	if (!widest || search->pointer->offset || deque.start >= deque.capacity ||
	    deque.size > deque.capacity)
		return;
	offer(search, HEAP_CRYSTAL_DEQUE, deque.size ? wrapped * widest : 0,
	      deque.size ? (uint64_t)deque.start * HEAP_WORD : UINT64_MAX);
	if (deque.size && !wrapped)
		offer(search, HEAP_CRYSTAL_DEQUE, end * widest, UINT64_MAX);
}

struct hash {
	uint32_t type, first;
	uintptr_t entries, indices;
	uint32_t size, deleted;
	uint8_t index_bytes, index_bits; /* there is room for half as many entries as indices */
};

/* An entry begins with its key's hash, which is zero only if the entry was deleted. */
static bool is_deleted(const struct search *search, uint64_t offset)
{
	uint32_t hash;
	memcpy(&hash, (const char *)search->storage + offset, sizeof hash);
	return !hash;
}

static uint64_t count_deleted(const struct search *search, uint64_t used, uint64_t element)
{
	uint64_t count = 0;
	for (uint64_t i = 0; i < used; i++)
		count += is_deleted(search, i * element);
	return count;
}

/* Returns the only size of an entry that gives the right number of deleted ones, or else 0. */
static uint64_t entry_size(const struct search *search, const struct hash *hash, uint64_t widest)
{
	enum { WIDEST_TRIED = 1024 };
	uint64_t found = 0;
	for (uint64_t size = widest; size > widest / 2 && size <= WIDEST_TRIED; size -= HEAP_WORD) {
		if (count_deleted(search, (uint64_t)hash->size + hash->deleted, size) !=
		    hash->deleted)
			continue;
		if (found)
			return 0;
		found = size;
	}
	return found;
}

static void find_in_hash(const struct search *search)
{
	struct hash hash;
	memcpy(&hash, search->pointer->words, sizeof hash);
	const uint64_t capacity = hash.index_bits < 32 ? (UINT64_C(1) << hash.index_bits) / 2 : 0,
	               widest = widest_element(search->pointer, capacity),
	               used = (uint64_t)hash.size + hash.deleted;
	if (!widest || search->pointer->offset || used > capacity || hash.first > used)
		return;
	const uint64_t element = hash.size && hash.deleted ? entry_size(search, &hash, widest) : 0;
	for (uint64_t first = 0, end; element && first < used; first = end + 1) {
		for (end = first; end < used && is_deleted(search, end * element);)
			end++;
		offer(search, HEAP_CRYSTAL_HASH, first * element, end * element);
	}
	offer(search, HEAP_CRYSTAL_HASH, hash.size ? used * (element ? element : widest) : 0,
	      UINT64_MAX);
}

void spare_find(const struct target *target, const struct storage_pointer *pointer,
                const uintptr_t *storage, spare_taker *take, void *data)
{
	const struct search search = {pointer, storage, take, data};
	if (!pointer->is_crystal) {
		find_in_vector(target, &search);
		find_in_deque(target, &search);
	} else if (pointer->count == CRYSTAL_HASH_WORDS) {
		find_in_hash(&search);
	} else {
		find_in_array(&search);
		find_in_ring(&search);
	}
}
