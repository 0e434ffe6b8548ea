#include "kept_record.h"

#include <glib.h>

struct record *kept_record(const struct record *record)
{
	const size_t bytes = (record->length + 7U) / 8 * 8;
	size_t size = sizeof *record + bytes;
	for (size_t i = 0; i < RECORD_TEXTS; i++)
		size += record->texts[i] ? strlen(record->texts[i]) + 1 : 0;
	struct record *kept = g_malloc(size);
	*kept = *record;
	kept->bytes = bytes ? memcpy(kept + 1, record->bytes, bytes) : kept + 1;
	char *text = (char *)(kept + 1) + bytes;
	for (size_t i = 0; i < RECORD_TEXTS; i++) {
		if (!record->texts[i])
			continue;
		kept->texts[i] = text;
		text = stpcpy(text, record->texts[i]) + 1;
	}
	return kept;
}
