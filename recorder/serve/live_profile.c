#include "live_profile.h"

#include "export/export.h"
#include "export/origins.h"
#include "export/profile.h"
#include "model/found.h"
#include "names/names.h"
#include "report/glimpse.h"

/* Returns the comments, and sets `warning` to the frame at which every stack starts, or null. */
static GStrv comments_of(const struct scene *scene, const char **warning)
{
	g_autoptr(GStrvBuilder) comments = g_strv_builder_new();
	bool is_partial = false, is_estimated = false;
	for (enum caveat caveat = 0; caveat < CAVEATS; caveat++) {
		if (!scene->caveats[caveat] || !caveat_texts[caveat].sentence)
			continue;
		const bool estimates = caveat >= CAVEAT_SAMPLED;
		g_autofree char *comment = g_strconcat(estimates ? "ESTIMATES: " : "INCOMPLETE: ",
		                                       caveat_texts[caveat].sentence, NULL);
		g_strv_builder_add(comments, comment);
		*(estimates ? &is_estimated : &is_partial) = true;
	}
	*warning = export_warning_for(is_partial, is_estimated);
	return g_strv_builder_end(comments);
}

static void add_process(struct profile *profile, struct live_process *live, const char *warning)
{
	struct symbols *symbols = scene_symbols(live);
	FOR_EACH_ITEM (const struct live_row, row, live->rows) {
		g_autoptr(GArray) path =
		        origin_path_of_site(symbols, row->site, warning, FRAMES_BY_FUNCTION);
		profile_add(profile, path,
		            &(struct tally){.born = row->born,
		                            .bytes = row->born_bytes,
		                            .alive = row->live,
		                            .alive_bytes = row->live_bytes},
		            (struct profile_labels){names_type(symbols, row->site),
		                                    names_site(symbols, row->site), row->tag});
	}
}

static void add_older(struct profile *profile, const GArray *older, const char *warning)
{
	FOR_EACH_ITEM (const struct glimpsed_type, type, older) {
		g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
		origin_path_add(path, warning);
		origin_path_add(path, FOUND_PLACE);
		origin_path_add(path, type->name);
		profile_add(profile, path,
		            &(struct tally){.alive = (double)type->objects,
		                            .alive_bytes = (double)type->bytes},
		            (struct profile_labels){type->name, FOUND_PLACE, NULL});
	}
}

static const char *program_of(const struct scene *scene)
{
	FOR_EACH (const struct live_process, live, scene->processes)
		if (!live->has_ended)
			return live->process->program;
	return "";
}

void live_profile_write(const struct scene *scene, bool shows_live_first, GString *out)
{
	const char *warning;
	g_auto(GStrv) comments = comments_of(scene, &warning);
	struct profile *profile =
	        profile_new(&(struct profile_head){.program = program_of(scene),
	                                           .start = (uint64_t)g_get_real_time() * 1000,
	                                           .sample = scene->sample,
	                                           .shows_live_first = shows_live_first,
	                                           .comments = comments});
	FOR_EACH (struct live_process, live, scene->processes)
		if (!live->has_ended)
			add_process(profile, live, warning);
	if (scene->older)
		add_older(profile, scene->older, warning);
	profile_finish(profile, out);
}
