#include "libgc_arrays.h"

#include "failure.h"
#include "inspect/block_index.h"
#include "libgc_sign.h"

enum {
	WORD = sizeof(uintptr_t),
	SMALLEST_BLOCK_BITS = 9,
	USUAL_BLOCK_BITS = 12,
	MOST_VARIABLE_WORDS = 1024,
	LARGEST_KINDS_TABLE = 1 << 16,
};

/* The heap is not known yet, so this target can only read. */
struct plain_target {
	struct target target; /* must come first */
	const struct image *image;
};

static bool read_plainly(const struct target *target, uintptr_t address, void *into, size_t size)
{
	return image_read(((const struct plain_target *)target)->image, address, into, size);
}

#define PLAIN_TARGET(image) (&(struct plain_target){{.read = read_plainly}, image}.target)

/* A header says where its block is, and that must be where the index has it. */
static unsigned find_block_bits(const struct image *image, const struct bottom_index *bottom)
{
	for (size_t i = 0; i < BOTTOM_ENTRIES; i++) {
		const uintptr_t header = bottom->headers[i],
		                number = bottom->key << BOTTOM_BITS | i,
		                block = header >> LARGEST_BLOCK_BITS
		                                ? image_word(image,
		                                             header + offsetof(struct block_header,
		                                                               block))
		                                : 0;
		for (unsigned bits = SMALLEST_BLOCK_BITS; block && bits <= LARGEST_BLOCK_BITS;
		     bits++)
			if (block == number << bits)
				return bits;
	}
	return 0;
}

static uintptr_t majority_of(const uintptr_t *entries)
{
	uintptr_t candidate = 0;
	size_t lead = 0, count = 0;
	for (size_t i = 0; i < TOP_INDEX_ENTRIES; i++) {
		candidate = lead ? candidate : entries[i];
		lead = entries[i] == candidate ? lead + 1 : lead - 1;
	}
	for (size_t i = 0; i < TOP_INDEX_ENTRIES; i++)
		count += entries[i] == candidate;
	return count >= TOP_INDEX_ENTRIES / 4 ? candidate : 0;
}

/*
 * Each entry leads to the empty bottom index, or to one whose key belongs in that entry.
 */
static bool prove_top_index(const struct image *image, const uintptr_t *entries,
                            struct libgc_arrays *found)
{
	struct bottom_index bottom;
	bool has_heap = false;
	found->empty_bottom = majority_of(entries);
	found->block_bits = 0;
	for (size_t i = 0; i < TOP_INDEX_ENTRIES; i++) {
		if (entries[i] == found->empty_bottom)
			continue;
		if (!image_read(image, entries[i], &bottom, sizeof bottom))
			return false;
		if (!bottom.key && i) /* the empty one, where it is in a minority */
			found->empty_bottom = entries[i];
		else if (bottom.key % TOP_INDEX_ENTRIES != i)
			return false;
		has_heap |= bottom.key != 0;
		if (!found->block_bits)
			found->block_bits = find_block_bits(image, &bottom);
	}
	/* No block of a new heap has been used. The distances between the free lists prove its
	 * size. */
	found->block_bits = found->block_bits ? found->block_bits : USUAL_BLOCK_BITS;
	return has_heap;
}

struct search {
	const struct image *image;
	struct libgc_arrays *arrays;
	const char *text; /* for the search of libgc's message */
	bool has_text;
};

/* The table of exclusions before the top index ends in zeros, and the index has none. */
static void search_top_index(uintptr_t address, const uintptr_t *words, size_t count, void *data)
{
	struct search *search = data;
	for (size_t i = 0, start = count; i < count; i++) {
		struct libgc_arrays found = {0};
		start = !words[i] ? i + 1 : words[i] % WORD ? count : start;
		if (i + 1 != start + TOP_INDEX_ENTRIES ||
		    !prove_top_index(search->image, words + start, &found))
			continue;
		found.top_index = address + start * WORD;
		if (!search->arrays->top_index)
			*search->arrays = found;
		search->arrays->copies++;
	}
}

void libgc_read_exclusions(const struct libgc_arrays *arrays, const struct image *image,
                           GArray *ranges)
{
	struct exclusion entry;
	for (size_t i = 0; root_tables_exclusion(PLAIN_TARGET(image), &arrays->tables, i, &entry);
	     i++)
		g_array_append_vals(ranges, &(struct range){entry.start, entry.end}, 1);
}

/*
 * An entry of the table of kinds begins with the address of its free lists. In GC_arrays those of
 * the normal kind come first, and then those of the atomic kind and of the uncollectable one.
 */
static void search_kinds(uintptr_t address, const uintptr_t *words, size_t count, void *data)
{
	enum { SHORTEST_ENTRY = 4, LONGEST_ENTRY = 8 };
	struct libgc_arrays *arrays = data;
	const size_t lists = libgc_list_count(arrays) * WORD;
	for (size_t i = 0; i < count && !arrays->kinds; i++) {
		if (words[i] - lists <= arrays->variables.start || words[i] >= arrays->tables.roots)
			continue;
		for (size_t step = SHORTEST_ENTRY; step <= LONGEST_ENTRY && i + 2 * step < count;
		     step++) {
			if (words[i + step] != words[i] - lists ||
			    words[i + 2 * step] != words[i] + lists)
				continue;
			arrays->kinds = address + i * WORD;
			arrays->kind_words = step;
			arrays->variables.end = words[i + step];
		}
	}
}

/* The table of kinds is excluded from the roots too, and may adjoin GC_arrays. */
static bool find_kinds(struct libgc_arrays *arrays, const struct image *image)
{
	const struct exclusion own = arrays->tables.own;
	g_autoptr(GArray) excluded = ranges_new();
	arrays->variables.start = own.start;
	libgc_read_exclusions(arrays, image, excluded);
	g_array_append_vals(excluded, &(struct range){arrays->top_index + TOP_INDEX_BYTES, own.end},
	                    1);
	FOR_EACH_ITEM (const struct range, range, excluded)
		image_visit(image,
		            (struct range){range->start,
		                           MIN(range->end, range->start + LARGEST_KINDS_TABLE)},
		            0, search_kinds, arrays);
	arrays->variables.start =
	        MAX(own.start, arrays->variables.end - MOST_VARIABLE_WORDS * WORD);
	return arrays->kinds;
}

static bool are_valid_offsets(const struct image *image, uintptr_t address, size_t count)
{
	g_autofree uint8_t *flags = g_malloc(count);
	if (!image_read(image, address, flags, count))
		return false;
	for (size_t i = 0; i < count; i++)
		if (flags[i] > 1)
			return false;
	return *flags;
}

/*
 * After the free lists of three or four kinds comes a word for each size in bytes, then in most
 * builds a word for each size in granules, and then a flag for each offset within a block.
 */
static bool find_valid_offsets(struct libgc_arrays *arrays, const struct image *image)
{
	const size_t block = (size_t)1 << arrays->block_bits,
	             lists = libgc_list_count(arrays) * WORD;
	for (size_t arrays_before = 5; arrays_before >= 3; arrays_before--) {
		arrays->valid_offsets =
		        arrays->variables.end + arrays_before * lists + (block / 2 + 1) * WORD;
		if (are_valid_offsets(image, arrays->valid_offsets, block) &&
		    image_word(image, arrays->valid_offsets - WORD) % 2 == 0)
			return true;
	}
	return false;
}

static void search_text(G_GNUC_UNUSED uintptr_t address, const uintptr_t *words, size_t count,
                        void *data)
{
	struct search *search = data;
	search->has_text |= memmem(words, count * WORD, search->text, strlen(search->text)) != NULL;
}

static bool explain_absence(const struct image *image, const GArray *modules, GError **error)
{
	struct search search = {image, .text = LIBGC_SIGN};
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings)
		if (!mapping->is_writable && !search.has_text &&
		    modules_at(modules, mapping->range.start))
			image_visit(image, mapping->range, sizeof LIBGC_SIGN / WORD + 1,
			            search_text, &search);
	if (!modules->len)
		return fail(
		        error,
		        "%s has no 64-bit program for this processor, and gclife reads no other",
		        image->title);
	if (!search.has_text)
		return fail(error,
		            "%s does not use libgc. If it started the program that you mean, as a "
		            "shell "
		            "does, give that program's own process; a Nim program needs --mm:boehm",
		            image->title);
	return fail(error,
	            "%s has libgc, but no heap that gclife knows. Either the program has not yet "
	            "started libgc, or %sthat libgc is not a usual build of 8.0 to 8.3",
	            image->title, image->is_core ? "the core file lacks its memory, or " : "");
}

bool libgc_arrays_find(struct libgc_arrays *arrays, const struct image *image,
                       const GArray *modules, GError **error)
{
	g_autoptr(GArray) data = ranges_new();
	*arrays = (struct libgc_arrays){0};
	FOR_EACH_ITEM (const struct loaded_module, module, modules)
		module_add_data(module, data);
	FOR_EACH_ITEM (const struct range, range, data)
		image_visit(image, (struct range){range->start / WORD * WORD, range->end},
		            TOP_INDEX_ENTRIES, search_top_index,
		            &(struct search){image, .arrays = arrays});
	if (!arrays->top_index)
		return explain_absence(image, modules, error);
	const char *lacking =
	        !root_tables_find(PLAIN_TARGET(image), arrays->top_index, &arrays->tables)
	                ? "its table of roots"
	        : !find_kinds(arrays, image)         ? "its free lists"
	        : !find_valid_offsets(arrays, image) ? "its rules for interior pointers"
	                                             : NULL;
	return !lacking ||
	       fail(error,
	            "the libgc of %s has an unknown layout: gclife cannot find %s. It "
	            "reads the usual builds of 8.0 to 8.3; for another, start the program "
	            "with 'gclife record --heap'",
	            image->title, lacking);
}

unsigned libgc_read_kinds(const struct libgc_arrays *arrays, const struct image *image,
                          uintptr_t lists[MOST_KINDS])
{
	unsigned count = 0;
	while (count < MOST_KINDS &&
	       (lists[count] =
	                image_word(image, arrays->kinds + count * arrays->kind_words * WORD)))
		count++;
	return count;
}

/*
 * A root that was removed may stay in the table, beyond the entries in use. Those in use are in the
 * chains of a hash table, which lies among the variables before the free lists.
 */
static size_t count_roots(const struct libgc_arrays *arrays, const struct image *image,
                          const struct root_entry *entries)
{
	uintptr_t words[MOST_VARIABLE_WORDS];
	const size_t size = image->read(image, arrays->variables.start, words,
	                                arrays->variables.end - arrays->variables.start);
	size_t count = 0;
	for (size_t i = 0; i < size / WORD; i++) {
		uintptr_t link = words[i];
		for (size_t steps = 0, index; steps < arrays->tables.most_roots &&
		                              (index = (link - arrays->tables.roots) /
		                                       sizeof *entries) < arrays->tables.most_roots;
		     steps++, link = entries[index].next)
			count = MAX(count, index + 1);
	}
	return count;
}

bool libgc_read_roots(const struct libgc_arrays *arrays, const struct image *image, GArray *ranges)
{
	g_autofree struct root_entry *entries =
	        g_new0(struct root_entry, arrays->tables.most_roots);
	image_read(image, arrays->tables.roots, entries,
	           arrays->tables.most_roots * sizeof *entries);
	const size_t count = count_roots(arrays, image, entries);
	bool has_temporary = false;
	for (size_t i = 0; i < count; i++) {
		ranges_extend(ranges, (struct range){entries[i].start, entries[i].end});
		has_temporary |= entries[i].is_temporary;
	}
	/* A collection removes the temporary roots, and then adds them again in the same places. */
	return has_temporary || (count < arrays->tables.most_roots && entries[count].is_temporary);
}
