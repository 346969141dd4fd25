/* The sequencer, driven by hand as rpc/ would drive it, on a session with one slot. */
#include "logic.h"

#include "nfs4/state.h"

#include <arpa/inet.h>

struct fake {
	struct nfs4_call call;
	struct compound compound;
};

/* Where the sequence number, and the body of READ's stateid, lie in a compound on the root. */
enum { SEQUENCE_WORD = 8, STATEID_WORD = 15 };

static struct session session;
static struct fake first, second;
static nfsc_error error;

/* The manager seems to run, so that none is started. */
static void set_up(void)
{
	session = (struct session){.sequencer = nfs4_sequencer,
	                           .lock = PTHREAD_MUTEX_INITIALIZER,
	                           .has_work = PTHREAD_COND_INITIALIZER,
	                           .phase = SESSION_READY,
	                           .epoch = 1,
	                           .operations_max = 16,
	                           .manager = MANAGER_RUNNING};
	TAILQ_INIT(&session.states);
	slots_init(&session.slots, 1);
}

static void prepare(struct fake *fake)
{
	fake->call = (struct nfs4_call){.plan = fake->compound.plan, .turn.slot = SLOT_NONE};
	fake->call.rpc.tracking.arguments = (struct slice){.bytes = (uint8_t *)fake->compound.words,
	                                                   .size = sizeof fake->compound.words};
}

/* SEQUENCE, PUTROOTFH, REMOVE and GETFH. */
static void prepare_change(struct fake *fake)
{
	name4 name = xdr_text_of("x");

	compound_begin(&fake->compound, &nfs4_root_handle);
	compound_add(&fake->compound, OP_REMOVE, &name, NULL);
	compound_add(&fake->compound, OP_GETFH, NULL, NULL);
	prepare(fake);
}

static int admit(struct fake *fake)
{
	return session.sequencer.admit(&session.sequencer, &fake->call.rpc, &error);
}

static uint32_t send_now(struct fake *fake)
{
	ck_assert_int_eq(admit(fake), ADMIT_NOW);
	return ntohl(fake->compound.words[SEQUENCE_WORD]);
}

/* The reply ends with operation number `count`, which has this status. */
static enum rpc_verdict answer(struct fake *fake, uint32_t count, uint32_t status)
{
	return session.sequencer.answer(&session.sequencer, &fake->call.rpc,
	                                WORDS(status, 0, count, OP_SEQUENCE,
	                                      count == 1 ? status : NFS4_OK, 0, 0, 0, 0,
	                                      fake->call.turn.sequence, 0, 0, 0, 0));
}

START_TEST(a_call_waits_for_the_slot_and_takes_the_next_number)
{
	prepare_change(&first);
	prepare_change(&second);
	ck_assert_uint_eq(send_now(&first), 1);
	ck_assert_int_eq(admit(&second), ADMIT_NO_SLOT);
	ck_assert_int_eq(answer(&first, 4, NFS4_OK), RPC_ACCEPT);
	ck_assert_uint_eq(send_now(&second), 2);
}

START_TEST(a_resent_call_keeps_its_number_and_is_in_no_doubt)
{
	prepare_change(&first);
	ck_assert_uint_eq(send_now(&first), 1);
	ck_assert_uint_eq(send_now(&first), 1);
	ck_assert_int_eq(answer(&first, 1, NFS4ERR_DELAY), RPC_LATER);
	ck_assert_uint_eq(send_now(&first), 1);
	ck_assert_int_eq(answer(&first, 4, NFS4_OK), RPC_ACCEPT);
	ck_assert(!first.call.turn.is_in_doubt);
}

START_TEST(a_lost_session_raises_doubt_only_about_a_resent_call)
{
	prepare_change(&first);
	for (int i = 0; i <= _i; i++)
		send_now(&first);
	ck_assert_int_eq(answer(&first, 1, NFS4ERR_BADSESSION), RPC_AGAIN);
	ck_assert_int_eq(first.call.turn.is_in_doubt, _i);
	ck_assert_int_eq(admit(&first), ADMIT_LATER);
	ck_assert(session.is_wanted);
}

START_TEST(a_delay_repeats_a_compound_only_before_its_change_is_made)
{
	prepare_change(&first);
	send_now(&first);
	ck_assert_int_eq(answer(&first, 3, NFS4ERR_DELAY), RPC_LATER);
	ck_assert_uint_eq(send_now(&first), 2);
	ck_assert_int_eq(answer(&first, 4, NFS4ERR_DELAY), RPC_ACCEPT);
}

START_TEST(a_dropped_call_keeps_its_slot_until_its_reply_comes)
{
	prepare_change(&first);
	prepare_change(&second);
	first.call.rpc.tracking.xid = 7;
	send_now(&first);
	session.sequencer.end(&session.sequencer, &first.call.rpc);
	session.sequencer.stray(&session.sequencer, 6);
	ck_assert_int_eq(admit(&second), ADMIT_LATER);
	ck_assert(slots_are_clogged(&session.slots));
	session.sequencer.stray(&session.sequencer, 7);
	ck_assert_uint_eq(send_now(&second), 2);
}

START_TEST(a_refused_anonymous_stateid_leads_to_an_open)
{
	static struct nfs4_state state;

	compound_begin(&first.compound, &nfs4_root_handle);
	compound_use(&first.compound, &state);
	compound_add(&first.compound, OP_READ, &(READ4args){0}, NULL);
	prepare(&first);
	send_now(&first);
	ck_assert_int_eq(answer(&first, 3, NFS4ERR_BAD_STATEID), RPC_AGAIN);
	ck_assert_int_eq(admit(&first), ADMIT_LATER);
	ck_assert_ptr_eq(state_find_work(&session), &state);
	state.has_open = true;
	state.open_id = (stateid4){.seqid = 5, .other = {0, 0, 0, 9}};
	send_now(&first);
	ck_assert_uint_eq(first.compound.words[STATEID_WORD - 1], 0);
	ck_assert_uint_eq(ntohl(first.compound.words[STATEID_WORD]), 9);
}

TCase *sequence_tests(void)
{
	TCase *tcase = tcase_create("sequence");

	tcase_add_checked_fixture(tcase, set_up, NULL);
	tcase_add_test(tcase, a_call_waits_for_the_slot_and_takes_the_next_number);
	tcase_add_test(tcase, a_resent_call_keeps_its_number_and_is_in_no_doubt);
	tcase_add_loop_test(tcase, a_lost_session_raises_doubt_only_about_a_resent_call, 0, 2);
	tcase_add_test(tcase, a_delay_repeats_a_compound_only_before_its_change_is_made);
	tcase_add_test(tcase, a_dropped_call_keeps_its_slot_until_its_reply_comes);
	tcase_add_test(tcase, a_refused_anonymous_stateid_leads_to_an_open);
	return tcase;
}
