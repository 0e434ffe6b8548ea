#include "value_sampler.h"

enum {
	/* The most bytes of records before the walk from the roots, and in all. */
	BYTES_FOR_SAMPLES = 1 << 20,
	MOST_BYTES = 2 << 20,
	EVEN_SAMPLES = 1024,
	SAMPLES_OF_SIZE = 2,
	/* What one sample brings along. */
	MOST_COMPANIONS = 16,
	COMPANION_DEPTH = 3,
	LARGEST_PAIR = 32,
	/* The walk from the roots. */
	ROOTS_OF_RUN = 32,
	OBJECTS_OF_ROUTE = 4,
	LARGEST_RECORD = 512,
	MOST_WALKED_WORDS = 4096,

	PAGE = 4096,
	FIRST_WORDS = HEAP_VALUE_BYTES / HEAP_WORD,
	TEXT_BYTES = 112,
};

static uint64_t mix(uint64_t hash, uint64_t number)
{
	hash = (hash ^ number) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
	return hash ^ hash >> 32;
}

/* Returns true for about `count` in `total` numbers. */
static bool is_drawn(uint64_t number, uint32_t count, uint32_t total)
{
	return (mix(1, number) >> 32) * total >> 32 < count;
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static unsigned size_class(const struct sampled_object *object)
{
	const unsigned by_size = object->size < 2048 ? (unsigned)object->size / 16
	                                             : 128 + (unsigned)__builtin_clzl(object->size);
	return 2 * by_size + object->may_have_pointers;
}

/* Returns the place in the set that has an address, or else the free place for it. */
static size_t place_of(const struct value_sampler *sampler, uintptr_t address)
{
	size_t place = mix(0, address) % (2 * VALUE_MOST_OBJECTS);
	while (sampler->addresses[place] && sampler->addresses[place] != address)
		place = (place + 1) % (2 * VALUE_MOST_OBJECTS);
	return place;
}

static bool is_full(const struct value_sampler *sampler)
{
	return sampler->taken == VALUE_MOST_OBJECTS ||
	       sampler->bytes + VALUE_RECORD_MAX > MOST_BYTES;
}

/* Returns true the first time that it gets an address, while there is room for another record. */
static bool claim(struct value_sampler *sampler, uintptr_t address)
{
	uintptr_t *place = &sampler->addresses[place_of(sampler, address)];
	if (*place || is_full(sampler))
		return false;
	*place = address;
	sampler->taken++;
	return true;
}

static void put(struct value_sampler *sampler, uint64_t node_field, uintptr_t address, size_t size,
                const void *bytes, size_t length)
{
	uint8_t record[VALUE_RECORD_MAX];
	uint8_t *out =
	        wire_put(wire_put(wire_put(wire_put(record, node_field), address), size), length);
	memcpy(out, bytes, length);
	length += (size_t)(out - record);
	sampler->source->put(sampler->source, record, length);
	sampler->bytes += length;
}

/* Returns the end of the text that begins at an offset, or 0 if there is no text. */
static size_t end_of_text(const uint8_t *bytes, size_t offset, size_t length)
{
	enum { SHORTEST = 2 };
	size_t end = offset;
	while (end < length && (bytes[end] >= ' ' || bytes[end] == '\n' || bytes[end] == '\t') &&
	       bytes[end] != 0x7f && bytes[end] < 0xf5)
		end++;
	return end < offset + SHORTEST ? 0 : end == length ? end : bytes[end] ? 0 : end + 1;
}

/*
 * A literal, or a std::string's characters, lie outside the heap. Such memory is taken only as far
 * as it is text, which may follow one of the headers that languages give their strings.
 */
static void take_text(struct value_sampler *sampler, uintptr_t address)
{
	static const size_t headers[] = {0, 12, 16};
	enum { LOWEST_ADDRESS = 1 << 16, ADDRESS_BITS = 48 };
	const struct value_source *source = sampler->source;
	uint8_t bytes[TEXT_BYTES];
	size_t length = sizeof bytes, end = 0;
	if (address < LOWEST_ADDRESS || address >> ADDRESS_BITS ||
	    (!source->read(source, address, bytes, length) &&
	     !source->read(source, address, bytes,
	                   length = smaller(length, PAGE - address % PAGE))) ||
	    !claim(sampler, address))
		return;
	for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
		const size_t own = end_of_text(bytes, headers[i], length);
		/* The first bytes of an address may look like a short text. */
		if (own > end && end <= HEAP_WORD)
			end = own;
	}
	if (end)
		put(sampler, 0, address, end, bytes, end);
}

/* Reads an object's first words, and returns how many of them may be pointers. */
static size_t take(struct value_sampler *sampler, const struct sampled_object *object,
                   uintptr_t words[FIRST_WORDS])
{
	const struct value_source *source = sampler->source;
	const size_t length = smaller(object->size, HEAP_VALUE_BYTES);
	if (!source->read(source, object->address, words, length))
		return 0;
	const size_t count = object->may_have_pointers ? length / HEAP_WORD : 0;
	if (!claim(sampler, object->address))
		return count;
	put(sampler, (uint64_t)object->node + 1, object->address, object->size, words, length);
	for (size_t i = 0; i < count; i++)
		if (!sampler->addresses[place_of(sampler, words[i])] &&
		    !source->find(source, words[i], &(struct sampled_object){0}))
			take_text(sampler, words[i]);
	return count;
}

/* The next node of a list is another example, and not a part of this one. Lisp's pairs are both. */
static bool may_be_next_node(const struct sampled_object *from, const struct sampled_object *to)
{
	return to->may_have_pointers && to->size == from->size && to->size > LARGEST_PAIR;
}

/* Takes an object and, breadth first, the nearest objects that it leads to. */
static void take_with_companions(struct value_sampler *sampler, const struct sampled_object *first)
{
	struct sampled_object found[MOST_COMPANIONS] = {*first};
	uint8_t depths[MOST_COMPANIONS] = {0};
	uintptr_t words[FIRST_WORDS];
	for (size_t next = 0, count = 1; next < count; next++) {
		const size_t pointers = take(sampler, &found[next], words);
		for (size_t i = 0;
		     i < pointers && count < MOST_COMPANIONS && depths[next] < COMPANION_DEPTH; i++)
			if (sampler->source->find(sampler->source, words[i], &found[count])) {
				depths[count] = may_be_next_node(&found[next], &found[count])
				                        ? COMPANION_DEPTH
				                        : (uint8_t)(depths[next] + 1);
				count++;
			}
	}
}

/*
 * The n-th object of a size is taken with a chance of one in n, or a few. The even samples thin out
 * as their share of the bytes is used up, so that those bytes last to the end of the heap.
 */
void value_sampler_offer(struct value_sampler *sampler, const struct sampled_object *object)
{
	const uint32_t nodes = sampler->source->nodes,
	               rank = ++sampler->offered[size_class(object)];
	const bool is_even_sample =
	        is_drawn(object->node, EVEN_SAMPLES, nodes) &&
	        sampler->bytes < BYTES_FOR_SAMPLES / 4 +
	                                 (uint64_t)BYTES_FOR_SAMPLES / 2 * object->node / nodes;
	if ((is_even_sample || is_drawn(~(uint64_t)object->node, SAMPLES_OF_SIZE, rank)) &&
	    sampler->bytes < BYTES_FOR_SAMPLES && sampler->taken < VALUE_MOST_OBJECTS / 2)
		take_with_companions(sampler, object);
}

/* Takes an object and queues it for the walk. Returns false if the walk has it already. */
static bool enqueue(struct value_sampler *sampler, const struct sampled_object *object,
                    uint32_t root)
{
	uintptr_t words[FIRST_WORDS];
	if (sampler->is_queued[place_of(sampler, object->address)])
		return false;
	take(sampler, object, words);
	const size_t place = place_of(sampler, object->address);
	if (!sampler->addresses[place])
		return false;
	sampler->is_queued[place] = true;
	sampler->queue[sampler->queued++] = (struct walked_object){object->address, root};
	return true;
}

/* A run of nearby words that point to objects of one size is probably an array, so it is thinned.
 */
void value_sampler_add_root(struct value_sampler *sampler, uintptr_t place, uintptr_t word)
{
	struct sampled_object object;
	if (!sampler->source->find(sampler->source, word, &object))
		return;
	struct root_run *run = &sampler->runs[size_class(&object)];
	*run = (struct root_run){place, place && place - run->last < PAGE ? run->count + 1 : 1};
	if (is_drawn(place, ROOTS_OF_RUN, run->count))
		enqueue(sampler, &object, (uint32_t)sampler->queued);
}

/* In an array, all words are one route. */
static void follow(struct value_sampler *sampler, const struct sampled_object *from, uint32_t root,
                   size_t index, uintptr_t word)
{
	struct sampled_object to;
	if (!sampler->source->find(sampler->source, word, &to))
		return;
	const uint64_t route = mix(mix(mix(root, size_class(from)), size_class(&to)),
	                           from->size > LARGEST_RECORD ? 0 : index);
	uint8_t *uses = &sampler->routes[route % sizeof sampler->routes];
	if (*uses < OBJECTS_OF_ROUTE && enqueue(sampler, &to, root))
		++*uses;
}

void value_sampler_finish(struct value_sampler *sampler)
{
	const struct value_source *source = sampler->source;
	uintptr_t words[FIRST_WORDS];
	for (size_t next = 0; next < sampler->queued && !is_full(sampler); next++) {
		const struct walked_object walked = sampler->queue[next];
		struct sampled_object from;
		if (!source->find(source, walked.address, &from) || !from.may_have_pointers)
			continue;
		const size_t total = smaller(from.size / HEAP_WORD, MOST_WALKED_WORDS);
		for (size_t first = 0, count; first < total; first += count) {
			count = smaller(total - first, FIRST_WORDS);
			if (!source->read(source, from.address + first * HEAP_WORD, words,
			                  count * HEAP_WORD))
				break;
			for (size_t i = 0; i < count; i++)
				follow(sampler, &from, walked.root, first + i, words[i]);
		}
	}
}
