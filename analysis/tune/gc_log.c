#include "gc_log.h"

#include <glib.h>
#include <stdio.h>

enum { KIB = 1024 };

static void take_line(struct gc_log *log, const char *line)
{
	static const char growth[] = "Grow heap to ";
	if (g_str_has_prefix(line, growth)) {
		const uint64_t size = g_ascii_strtoull(line + strlen(growth), NULL, 10) * KIB;
		log->peak_heap = MAX(log->peak_heap, size);
	}
	log->collections += g_str_has_prefix(line, "--> Marking for collection #") &&
	                    !strstr(line, "#1 after 0 ");
	log->ran_out |= strstr(line, GC_LOG_OUT_OF_MEMORY) != NULL;
}

struct gc_log gc_log_read(const char *path)
{
	struct gc_log log = {0};
	FILE *file = fopen(path, "re");
	if (!file)
		return log;
	char *line = NULL;
	for (size_t size = 0; getline(&line, &size, file) > 0;)
		take_line(&log, line);
	free(line);
	(void)fclose(file);
	return log;
}
