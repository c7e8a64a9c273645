// How a Worker takes a warp through branches, calls and barriers.
#include <gtest/gtest.h>

#include "machine.hpp"

namespace toy::test {
namespace {

using emulator::Stop;

// The body finds its thread's number in `t`, and what it leaves in `x` becomes that thread's
// result.
class Workers : public testing::Test {
 protected:
  std::optional<Stop::Cause> run(unsigned threads, const std::string& body,
                                 const std::string& before = "") {
    results.assign(threads, 0);
    const std::optional<Stop> stop = machine.run(before + R"(
      .entry k(.param .u64 data) {
        .reg .b32 t, x, y; .reg .b64 all, own, f; .reg .pred p;
        ld.param.u64 all, [data]; mov.u32 t, %tid.x; mad.wide.u32 own, t, 4, all; mov.u32 x, 0;)" +
                                                     body + "st.global.u32 [own], x; ret; }",
                                                 "k", 1, threads, results);
    return stop ? std::optional(stop->cause) : std::nullopt;
  }

  using Results = std::vector<unsigned>;
  Machine machine;
  Results results;
};

TEST_F(Workers, JoinTheLanesAfterLoopsOfDifferentLengths) {
  EXPECT_FALSE(run(4, R"(mov.u32 y, 0;
    again: add.u32 y, y, 1; setp.le.u32 p, y, t; @p bra again;
    activemask.b32 x; mad.lo.u32 x, y, 100, x;)"));
  EXPECT_EQ(results, (Results{115, 215, 315, 415}));
}

TEST_F(Workers, SendEachLaneToItsOwnTargetOfAnIndexedBranch) {
  EXPECT_FALSE(run(3, R"(table: .branchtargets two, one, end;
    brx.idx t, table;
    two: add.u32 x, x, 1;
    one: add.u32 x, x, 1;
    end:)"));
  EXPECT_EQ(results, (Results{2, 1, 0}));
}

constexpr const char* triangle = R"(
  .func (.param .b32 sum) triangle(.param .b32 last) {
    .reg .b32 n, m; .reg .pred p;
    ld.param.b32 n, [last]; setp.eq.u32 p, n, 0; @p bra done;
    sub.u32 m, n, 1;
    { .param .b32 in; .param .b32 out; st.param.b32 [in], m;
      call (out), triangle, (in); ld.param.b32 m, [out]; }
    add.u32 n, n, m;
    done: st.param.b32 [sum], n; ret;
  })";

std::string call_through(const std::string& function, const std::string& argument) {
  return "mov.u64 f, " + function + "; { .param .b32 in; .param .b32 out; st.param.b32 [in], " +
         argument +
         "; form: .callprototype (.param .b32 _) _ (.param .b32 _);"
         "call (out), f, (in), form; ld.param.b32 x, [out]; }";
}

TEST_F(Workers, RecurseToADifferentDepthInEachLane) {
  EXPECT_FALSE(run(5, call_through("triangle", "t"), triangle));
  EXPECT_EQ(results, (Results{0, 1, 3, 6, 10}));
}

TEST_F(Workers, StopAtARecursionWithoutEndAndAtAPointerToNoFunction) {
  EXPECT_EQ(run(1, call_through("triangle", "-1"), triangle), Stop::stack_overflow);
  EXPECT_EQ(run(1, call_through("all", "t"), triangle), Stop::no_function);
}

TEST_F(Workers, StopAtAnInstructionThatTheyLackOnlyIfALaneReachesIt) {
  const std::string body = "setp.eq.u32 p, t, 2; @p future.b32 x, t; mov.u32 x, 7;";
  EXPECT_FALSE(run(2, body));
  EXPECT_EQ(results, (Results{7, 7}));
  EXPECT_EQ(run(3, body), Stop::lacking_instruction);
}

// The second warp stores and arrives. The first waits for that, and the third takes no part.
TEST_F(Workers, OpenANamedBarrierWhenItsCountOfThreadsHasArrived) {
  EXPECT_FALSE(run(96, R"(setp.ge.u32 p, t, 64; @p bra end; setp.lt.u32 p, t, 32; @p bra wait;
    add.u32 x, t, 100; st.global.u32 [own], x; bar.arrive 1, 64; bra end;
    wait: bar.sync 1, 64; ld.global.u32 x, [own+128];
    end: bar.sync 0;)"));
  EXPECT_EQ(results.at(5), 137U);
}

TEST_F(Workers, StopWhereTwoWarpsWaitAtDifferentBarriers) {
  EXPECT_EQ(run(64, "shr.u32 y, t, 5; bar.sync y, 64;"), Stop::barrier_never_fills);
}

TEST_F(Workers, LetASpinningLaneGiveWayAndStopIfNoLaneWillEndItsWait) {
  const std::string body = R"(setp.eq.u32 p, t, 1; @p bra set;
    wait: ld.volatile.global.u32 x, [all]; setp.eq.u32 p, x, 0; @p bra wait;
    bra end;
    set: st.volatile.global.u32 [all], 9;
    end:)";
  EXPECT_FALSE(run(2, body));
  EXPECT_EQ(results, (Results{9, 0}));
  EXPECT_EQ(run(1, body), Stop::deadlock);
}

}  // namespace
}  // namespace toy::test
