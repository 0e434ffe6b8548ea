#include "fleet.h"

/* Host names come from model_text(), so their addresses tell them apart. */
static bool has_several_hosts(const struct model *model)
{
	const char *seen = NULL;
	FOR_EACH (const struct process, process, model->processes) {
		if (seen && *process->machine && process->machine != seen)
			return true;
		seen = *process->machine ? process->machine : seen;
	}
	return false;
}

bool fleet_names_hosts(const struct model *model)
{
	return model->is_relayed || has_several_hosts(model);
}

char *fleet_folder_of(const struct process *process, char *const *folders)
{
	const char *host = process->machine;
	if (!has_several_hosts(process->model) || !*host || *host == '.' || strchr(host, '/'))
		return NULL;
	for (char *const *folder = folders; *folder; folder++) {
		g_autofree char *path = g_build_filename(*folder, host, NULL);
		if (g_file_test(path, G_FILE_TEST_IS_DIR))
			return g_steal_pointer(&path);
	}
	return NULL;
}
