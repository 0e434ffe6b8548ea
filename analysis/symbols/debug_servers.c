#include "debug_servers.h"

#include <dlfcn.h>

#define SERVERS_VARIABLE "DEBUGINFOD_URLS"

typedef int progress_function(debuginfod_client *client, long received, long size);
typedef void progress_setter(debuginfod_client *client, progress_function *progress);
/* If `length` is 0, the build id is in hexadecimal. */
typedef int file_finder(debuginfod_client *client, const unsigned char *build_id, int length,
                        char **path);

static download_progress *show_progress;
static _Thread_local const char *wanted;

void debug_servers_set_progress(download_progress *progress)
{
	show_progress = progress;
}

void debug_servers_avoid(void)
{
	g_unsetenv(SERVERS_VARIABLE);
}

static debuginfod_client *client_of(Dwfl *session)
{
	const char *servers = g_getenv(SERVERS_VARIABLE);
	return servers && *servers ? dwfl_get_debuginfod_client(session) : NULL;
}

/* gclife does not link libdebuginfod, whose libcurl would slow the start of every command. */
static void *function_named(const char *name)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_NOLOAD);
	return library ? dlsym(library, name) : NULL;
}

/* While the client cleans its cache it counts files, and has no address of a server. */
static int take_progress(debuginfod_client *client, long received, long size)
{
	const char *(*url_of)(debuginfod_client *) = function_named("debuginfod_get_url");
	const bool is_receiving = url_of && url_of(client);
	if (show_progress && wanted)
		show_progress(wanted, is_receiving ? (uint64_t)MAX(received, 0) : 0,
		              is_receiving ? (uint64_t)MAX(size, 0) : 0);
	return 0;
}

void debug_servers_prepare(Dwfl *session)
{
	debuginfod_client *client = client_of(session);
	progress_setter *set = client ? function_named("debuginfod_set_progressfn") : NULL;
	if (set)
		set(client, take_progress);
}

void debug_servers_begin(const struct module *module)
{
	wanted = module->path;
}

void debug_servers_end(void)
{
	wanted = NULL;
	if (show_progress)
		show_progress(NULL, 0, 0);
}

int debug_servers_fetch(Dwfl *session, const struct module *module)
{
	static const char *const finders[] = {"debuginfod_find_executable",
	                                      "debuginfod_find_debuginfo"};
	debuginfod_client *client = client_of(session);
	int descriptor = -1;
	debug_servers_begin(module);
	for (size_t i = 0; client && descriptor < 0 && i < G_N_ELEMENTS(finders); i++) {
		file_finder *find = function_named(finders[i]);
		descriptor =
		        find ? find(client, (const unsigned char *)module->build_id, 0, NULL) : -1;
	}
	debug_servers_end();
	return MAX(descriptor, -1);
}
