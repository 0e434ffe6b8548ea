#include "ccache.h"

#include "install_paths.h"

#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_called_by_ccache(void)
{
	g_autofree char *link = g_strdup_printf("/proc/%d/exe", getppid()),
	                *parent = g_file_read_link(link, NULL);
	return parent && strcmp(basename(parent), "ccache") == 0;
}

/* Identifies the compiler as ccache does: by its words, and each program's size and time. */
static char *identify(char *const *program)
{
	g_autoptr(GString) facts = g_string_new(NULL);
	for (; *program; program++) {
		g_autofree char *path = g_find_program_in_path(*program);
		struct stat status = {0};
		if (path)
			stat(path, &status);
		g_string_append_printf(facts, "%s %jd %jd\n", *program, (intmax_t)status.st_size,
		                       (intmax_t)status.st_mtime);
	}
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
}

void ccache_add_options(const struct cc_command *command, char *const *program,
                        GStrvBuilder *arguments)
{
	if (!cc_command_value(command, "-E") || !is_called_by_ccache())
		return;
	g_autofree char *identity = identify(program),
	                *definition = g_strconcat("-DGCLIFE_COMPILER=_", identity, NULL),
	                *header = install_path(INSTALL_DATA, "ccache.h");
	g_strv_builder_add_many(arguments, definition, "-include", header, NULL);
}
