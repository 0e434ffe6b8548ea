/*
 * Answers each line when it has done it: cN calls step() N times, tN does that in a thread that
 * stays, and s starts threads that call busy() until the input ends.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local volatile long sink;
static sem_t asked, done;
static long wanted;

static __attribute__((noinline)) void step(long number)
{
	sink += number;
}

static __attribute__((noinline)) void busy(void)
{
	sink++;
}

static void steps(void)
{
	for (long i = 0; i < wanted; i++)
		step(i);
}

static void *helper(void *unused)
{
	for (; sem_wait(&asked) == 0; sem_post(&done))
		steps();
	return unused;
}

static void *spinner(void *unused)
{
	for (;; usleep(100))
		for (int i = 0; i < 100; i++)
			busy();
	return unused;
}

int main(void)
{
	pthread_t thread;
	sem_init(&asked, 0, 0);
	sem_init(&done, 0, 0);
	pthread_create(&thread, NULL, helper, NULL);
	for (char line[40]; fgets(line, sizeof line, stdin); (void)fflush(stdout)) {
		wanted = strtol(line + 1, NULL, 10);
		if (*line == 'c')
			steps();
		if (*line == 't' && sem_post(&asked) == 0)
			sem_wait(&done);
		for (int i = 0; *line == 's' && i < 3; i++)
			pthread_create(&thread, NULL, spinner, NULL);
		puts("done");
	}
}
