#include "module_files.h"

#include "core_file.h"
#include "failure.h"
#include "file_digest.h"
#include "frames.h"
#include "running.h"

#include <errno.h>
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
	FOR_EACH_ITEM (const struct loaded_module, loaded, heap->modules) {
		g_autofree char *path =
		        (image->is_core ? core_file_file : running_file)(image, &loaded->first);
		const struct module module = {
		        g_string_chunk_insert_const(process->model->texts,
		                                    path ? path : loaded->first.path),
		        loaded->build_id,
		        loaded->range.start,
		        loaded->range.end,
		        loaded->inspected.bias,
		        UINT64_MAX,
		        !path               ? DIGEST_REPLACED
		        : *loaded->build_id ? DIGEST_NONE
		                            : digest_of(path)};
		g_ptr_array_add(process->modules, g_memdup2(&module, sizeof module));
	}
}

static bool holds_objects(const struct heap *heap, const struct root_words *root)
{
	struct place place;
	for (size_t i = 0; i < root_word_count(root); i++)
		if (heap_follow(heap, root->words[i], false, &place))
			return true;
	return false;
}

static bool is_needed(const struct heap *heap, const struct loaded_module *module,
                      const GArray *frames)
{
	FOR_EACH_ITEM (const struct stack_frame, frame, frames)
		if (range_contains(module->range, frame->return_address))
			return true;
	FOR_EACH_ITEM (const struct root_words, root, heap->roots)
		if (root->kind == HEAP_ROOT_STATIC && root->range.start < module->range.end &&
		    root->range.end > module->range.start && holds_objects(heap, root))
			return true;
	return module == (const void *)heap->modules->data;
}

static bool copy_file(const char *from, const char *to, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(to);
	g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);
	if (file && g_mkdir_with_parents(folder, 0700) != 0)
		return fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
	return file && g_file_set_contents_full(to, g_mapped_file_get_contents(file),
	                                        (gssize)g_mapped_file_get_length(file),
	                                        G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* A reader takes any folder with a file named `metadata` for a trace, so no copy has that name. */
bool module_files_keep(const struct heap *heap, struct process *process, const GArray *frames,
                       const char *folder, GError **error)
{
	for (unsigned i = 0; i < process->modules->len; i++) {
		struct module *module = process->modules->pdata[i];
		const struct loaded_module *loaded =
		        &g_array_index(heap->modules, struct loaded_module, i);
		const char *name = basename(loaded->first.path);
		if (!g_str_has_prefix(module->path, "/proc/"))
			continue;
		g_autofree char *copy = g_strdup_printf("%s/files/%u/%s%s", folder, i, name,
		                                        strcmp(name, "metadata") == 0 ? "_" : "");
		const bool needs_copy = is_needed(heap, loaded, frames);
		if (needs_copy && !copy_file(module->path, copy, error))
			return false;
		module->path = g_string_chunk_insert_const(process->model->texts,
		                                           needs_copy ? copy : loaded->first.path);
	}
	return true;
}
