#include "backlog.h"

#include <pthread.h>
#include <stdatomic.h>

enum { BACKLOG_FULL = 16384, BACKLOG_ROOMY = 12288 };

static atomic_size_t backlog;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t roomy = PTHREAD_COND_INITIALIZER;

void backlog_add(void)
{
	backlog++;
}

void backlog_remove(void)
{
	if (--backlog != BACKLOG_ROOMY)
		return;
	pthread_mutex_lock(&lock);
	pthread_cond_signal(&roomy);
	pthread_mutex_unlock(&lock);
}

void backlog_wait(void)
{
	if (backlog < BACKLOG_FULL)
		return;
	pthread_mutex_lock(&lock);
	while (backlog > BACKLOG_ROOMY)
		pthread_cond_wait(&roomy, &lock);
	pthread_mutex_unlock(&lock);
}
