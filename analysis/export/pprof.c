/* A heap profile for pprof. Each origin has one sample for each tag that its objects have. */
#include "export.h"
#include "model/found.h"
#include "origins.h"
#include "profile.h"
#include "tag_shares.h"

static void add_origin(struct profile *profile, const struct origin *origin,
                       const struct report *report)
{
	g_autoptr(GArray) path = origin_path(origin, report, FRAMES_BY_FUNCTION),
	                  shares = tag_shares_of(&origin->own);
	FOR_EACH_ITEM (const struct tag_share, share, shares)
		profile_add(profile, path, &share->tally,
		            (struct profile_labels){origin->type->name, origin->site->name,
		                                    share->tag});
}

static void write_pprof(struct exporter *exporter, GString *out)
{
	struct report *report = exporter->report;
	const struct process *first = report->model->processes->pdata[0];
	g_autoptr(GPtrArray) origins = origins_find(report);
	g_auto(GStrv) caveats = export_caveats(report);
	struct profile *profile = profile_new(
	        &(struct profile_head){.program = first->program,
	                               .start = report->start,
	                               .duration = report->duration,
	                               .sample = report->sample,
	                               .has_peak = true,
	                               .shows_live_first = model_is_only_snapshots(report->model),
	                               .comments = caveats});
	tag_shares_close(exporter->tag_shares, exporter->model);
	FOR_EACH (struct origin, origin, origins)
		add_origin(profile, origin, report);
	profile_finish(profile, out);
}

static void prepare_pprof(struct exporter *exporter, struct interests *interests)
{
	exporter->tag_shares = tag_shares_new(interests);
	interests->stacks = true;
}

const struct format pprof_format = {"pprof", prepare_pprof, write_pprof, NULL};
