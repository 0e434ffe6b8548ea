#include "module_files.h"

#include "core_file.h"
#include "file_digest.h"
#include "recorder/names/held_files.h"
#include "running.h"
#include "symbols/binaries.h"

#include <fcntl.h>
#include <unistd.h>

static uint64_t digest_of(const char *path)
{
	enum { WORDS = 1 << 14 };
	g_autofree uint64_t *buffer = g_new(uint64_t, WORDS);
	const int file = open(path, O_RDONLY | O_CLOEXEC);
	const uint64_t digest = file_digest(file, buffer, WORDS);
	if (file >= 0)
		close(file);
	return digest;
}

void module_files_find(const struct heap *heap, struct process *process)
{
	const struct image *image = heap->image;
	binaries_set_opener(process->model, held_files_open);
	FOR_EACH_ITEM (const struct loaded_module, loaded, heap->modules) {
		g_autofree char *path =
		        (image->is_core ? core_file_file : running_file)(image, &loaded->first);
		const char *own_path = path && image->is_core ? path : loaded->first.path;
		if (path)
			held_files_add_mapped(own_path, path);
		const struct module module = {
		        g_string_chunk_insert_const(process->model->texts, own_path),
		        loaded->build_id,
		        loaded->range.start,
		        loaded->range.end,
		        loaded->inspected.bias,
		        UINT64_MAX,
		        !path               ? DIGEST_REPLACED
		        : *loaded->build_id ? DIGEST_NONE
		                            : digest_of(path),
		        .process = 0};
		g_ptr_array_add(process->modules, g_memdup2(&module, sizeof module));
	}
}
