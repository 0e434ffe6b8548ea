#include "scene.h"

#include "hosts/unmangle.h"

const struct caveat_text caveat_texts[CAVEATS] = {
        [CAVEAT_LOST_RECORDS] = {"lost_records", "Records were lost, so the counts are wrong."},
        [CAVEAT_MISSED_PROCESS] = {"missed_process",
                                   "A process, or some of its objects, could not be recorded."},
        [CAVEAT_DISK_FULL] = {"disk_full", "The disk was full, so the recording has stopped."},
        [CAVEAT_NO_COLLECTION] = {"no_collection",
                                  "A process has not collected yet, so it is not known which of "
                                  "its objects are in use."},
        [CAVEAT_NO_OLDER_OBJECTS] = {"older_objects",
                                     "The objects that are older than the recording are missing."},
        [CAVEAT_UNDIVIDED_MEMORY] = {"undivided_memory", NULL},
        [CAVEAT_SAMPLED] = {"sampled", "Objects are sampled, and the figures are scaled up."},
        [CAVEAT_OLDER_SNAPSHOT] = {"older_objects",
                                   "The objects that are older than the recording are as the "
                                   "latest snapshot found them."},
};

void scene_add_memory(struct scene *scene, const struct memory_sample *sample)
{
	if (!sample->time)
		return;
	scene->has_memory = true;
	for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
		scene->memory[part] += sample->bytes[part];
	if (sample->flags & (MEMORY_UNDIVIDED | MEMORY_HEAP_UNKNOWN | MEMORY_MALLOC_UNKNOWN))
		scene->caveats[CAVEAT_UNDIVIDED_MEMORY] = true;
}

void scene_complete(struct scene *scene)
{
	FOR_EACH (const struct live_process, live, scene->processes) {
		if (live->has_ended)
			continue;
		scene->caveats[CAVEAT_LOST_RECORDS] |= live->figures.losses > 0;
		scene->caveats[CAVEAT_NO_COLLECTION] |= live->rows->len && !live->figures.has_live;
		scene->sample = MAX(scene->sample, live->process->sample);
		scene_add_memory(scene, &live->figures.memory);
	}
	scene->caveats[CAVEAT_SAMPLED] = scene->sample > 0;
}

struct symbols *scene_symbols(struct live_process *process)
{
	if (!process->data) {
		process->data = symbols_new(process->process->model, host_unmangle);
		process->free_data = (void (*)(void *))symbols_free;
	}
	return process->data;
}
