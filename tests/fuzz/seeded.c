/* Gives a target the same random inputs each time, or else the files that are named. */
#include "fuzz.h"

#include <stdlib.h>

enum { LONGEST = 64 };

static void run_file(const char *path)
{
	g_autofree char *bytes = NULL;
	size_t size;
	g_assert(g_file_get_contents(path, &bytes, &size, NULL));
	LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
}

static void run_seed(guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	const size_t size = (size_t)g_rand_int_range(random, 1, 2 + (int)(seed % LONGEST));
	g_autofree uint8_t *bytes = g_malloc(size);
	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t)g_rand_int(random);
	LLVMFuzzerTestOneInput(bytes, size);
}

int main(int count, char **paths)
{
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	for (int i = 1; i < count; i++)
		run_file(paths[i]);
	for (guint32 seed = 0; count == 1 && seed < 2000; seed++)
		run_seed(seed);
}
