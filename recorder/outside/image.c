#include "image.h"

#include <elf.h>

enum { PIECE_WORDS = 1 << 16, SMALL_BYTES = 1 << 20 };

struct image *image_new(void)
{
	struct image *image = g_new0(struct image, 1);
	image->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	image->threads = g_array_new(FALSE, FALSE, sizeof(struct image_thread));
	image->texts = g_string_chunk_new(4096);
	return image;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	if (image->close)
		image->close(image);
	g_array_unref(image->mappings);
	g_array_unref(image->threads);
	g_string_chunk_free(image->texts);
	g_free(image->title);
	g_free(image);
}

const struct mapping *image_mapping(const struct image *image, uintptr_t address)
{
	return range_find(image->mappings, address);
}

void image_take_auxiliary(struct image *image, const void *bytes, size_t size)
{
	Elf64_auxv_t item;
	for (size_t at = 0; at + sizeof item <= size; at += sizeof item) {
		memcpy(&item, (const char *)bytes + at, sizeof item);
		if (item.a_type == AT_ENTRY)
			image->entry = item.a_un.a_val;
		if (item.a_type == AT_RANDOM)
			image->first_stack = item.a_un.a_val;
	}
}

void image_clip(const struct image *image, struct range range, GArray *ranges)
{
	const struct mapping *first = (const void *)image->mappings->data,
	                     *end = first + image->mappings->len,
	                     *at = image_mapping(image, range.start);
	for (at = at ? at : first; at < end && at->range.start < range.end; at++) {
		const struct range part = {MAX(range.start, at->range.start),
		                           MIN(range.end, at->range.end)};
		if (!at->is_readable || part.start >= part.end)
			continue;
		if (image->is_core || (!at->is_shared && part.end - part.start > SMALL_BYTES))
			image->list_used(image, part, ranges);
		else
			g_array_append_val(ranges, part);
	}
}

void image_visit(const struct image *image, struct range range, size_t overlap,
                 words_visitor *visit, void *data)
{
	g_autofree uintptr_t *words = g_new(uintptr_t, PIECE_WORDS);
	for (uintptr_t at = range.start; at < range.end;) {
		const size_t wanted = MIN(range.end - at, PIECE_WORDS * sizeof *words),
		             count = image->read(image, at, words, wanted) / sizeof *words;
		visit(at, words, count, data);
		if (count < PIECE_WORDS)
			return;
		at += (count - overlap) * sizeof *words;
	}
}
