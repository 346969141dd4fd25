/* Timers on the I/O thread, so that higher layers need no thread to wait in. There are few. */
#include "rpc/engine.h"

void rpc_timer_set(struct rpc_engine *engine, struct rpc_timer *timer, int64_t at)
{
	engine_lock(engine);
	/* A thread that is awake looks at the timers with each tick. */
	if (at < timer_next(engine) && (engine->asleep || at < engine->next_tick))
		wakeup_signal(&engine->wake);
	if (!timer->is_set)
		LIST_INSERT_HEAD(&engine->timers, timer, link);
	timer->at = timer->is_set ? LESSER(timer->at, at) : at;
	timer->is_set = true;
	engine_unlock(engine);
}

static void unset(struct rpc_timer *timer)
{
	if (timer->is_set)
		LIST_REMOVE(timer, link);
	timer->is_set = false;
}

void rpc_timer_cancel(struct rpc_engine *engine, struct rpc_timer *timer)
{
	pthread_mutex_lock(&engine->firing);
	engine_lock(engine);
	unset(timer);
	engine_unlock(engine);
	pthread_mutex_unlock(&engine->firing);
}

static struct rpc_timer *earliest(const struct rpc_engine *engine)
{
	struct rpc_timer *timer, *found = NULL;

	LIST_FOREACH (timer, &engine->timers, link)
		if (!found || timer->at < found->at)
			found = timer;
	return found;
}

int64_t timer_next(const struct rpc_engine *engine)
{
	const struct rpc_timer *timer = earliest(engine);

	return timer ? timer->at : INT64_MAX;
}

void timer_fire_due(struct rpc_engine *engine)
{
	struct rpc_timer *timer;

	if (LIST_EMPTY(&engine->timers) || timer_next(engine) > clock_now())
		return;
	call_unlock_and_announce(engine);
	pthread_mutex_lock(&engine->firing);
	engine_lock(engine);
	if ((timer = earliest(engine)) && timer->at <= clock_now())
		unset(timer);
	else
		timer = NULL;
	engine_unlock(engine);
	if (timer)
		timer->fire(timer);
	pthread_mutex_unlock(&engine->firing);
	engine_lock(engine);
}
