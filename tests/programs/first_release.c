/* Makes 100 objects, and leaves its notes as the code from gclife 0.1 does. */
#include <gc.h>

struct site {
	unsigned size, line;
	const char *file, *function, *type, *host;
};

extern const char *gclife_version(void) __attribute__((weak));
extern __thread const struct site *gclife_note[8] __attribute__((weak, tls_model("initial-exec")));

int main(void)
{
	static const struct site site = {sizeof site, 1, "old.c", "main", "struct old", "c"};
	GC_INIT();
	for (int i = 0; i < 100; i++) {
		if (gclife_version)
			gclife_note[0] = &site;
		if (!GC_MALLOC(16))
			return 1;
	}
}
