/*
 * usage: half_question die|wait
 *
 * With `die` it begins a question to its recorder and is killed before it has finished that. With
 * `wait` it waits until the recorder has freed the place again, and fails if that never happens.
 */
#include "format/ring.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
	const char *recording = getenv("GCLIFE_RECORDING");
	char path[64];
	if (!recording)
		return 2;
	(void)snprintf(path, sizeof path, RING_PATH, (uint64_t)strtoull(recording, NULL, 0));
	struct ring_head *head =
	        mmap(NULL, sizeof *head, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
	if (argc > 1 && strcmp(argv[1], "die") == 0) {
		head->question.state = QUESTION_BEING_WRITTEN;
		(void)raise(SIGKILL);
	}
	for (int i = 0; i < 3000 && head->question.state != QUESTION_NONE; i++)
		usleep(10000);
	return head->question.state != QUESTION_NONE;
}
