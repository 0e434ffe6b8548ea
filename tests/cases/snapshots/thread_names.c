// The thread decoder makes 20,000 struct chunk; mixer and uploader make 100 each.
#define _GNU_SOURCE
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

struct chunk { struct chunk *next; char bytes[248]; };
static sem_t done;

static void *work(void *name) {
  struct chunk *volatile held = 0;
  pthread_setname_np(pthread_self(), name);
  for (int i = 0; i < (strcmp(name, "decoder") ? 100 : 20000); i++) {
    struct chunk *chunk = GC_NEW(struct chunk);
    chunk->next = held, held = chunk;
  }
  sem_post(&done);
  for (;;) pause();
}

int main(void) {
  char *names[] = {"mixer", "decoder", "uploader"};
  pthread_t thread;
  GC_INIT();
  sem_init(&done, 0, 0);
  for (int i = 0; i < 3; i++) pthread_create(&thread, 0, work, names[i]);
  for (int i = 0; i < 3; i++) while (sem_wait(&done)) {}
}
