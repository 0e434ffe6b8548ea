/* What is worth fixing first. gclife-report(1) states the rule for each kind. */
#ifndef GCLIFE_FINDINGS_H
#define GCLIFE_FINDINGS_H

#include "report.h"

/* The most pressing first. */
enum finding_kind {
	FINDING_GROWTH,
	FINDING_LARGE_BLOCKS,
	FINDING_PEAK,
	FINDING_PAUSES,
	FINDING_CHURN,
	FINDING_KINDS
};
extern const char *const finding_kind_names[FINDING_KINDS];

enum { MAX_EVIDENCE = 5 };

struct finding {
	enum finding_kind kind;
	const char *name; /* of the type or the site; null for pauses */
	int32_t pid;
	double weight; /* ranks those of one kind */
	char *sentence, *command;
	struct evidence {
		const char *key; /* null after the last */
		double value;
	} evidence[MAX_EVIDENCE + 1];
};

/* Fills report->findings, the most pressing first. Their commands name these folders. */
void findings_add(struct report *report, char *const *folders);

#endif
