// Runs the paths of one warp. The path that is furthest behind runs first. So lanes that have
// parted at a branch wait for each other where the two sides join.
#include "worker.hpp"

namespace emulator {
namespace {

// Lanes in a call are behind the lanes that have returned from it, or have gone around it.
bool is_behind(const Path& a, const Path& b) {
  if (a.frame->depth != b.frame->depth) return a.frame->depth > b.frame->depth;
  return a.frame == b.frame ? a.next < b.next : a.frame->serial < b.frame->serial;
}

// Takes the lanes out of the running path, and lets them go on at the branch's target.
void take_branch(Worker& worker, const Op& op, Lanes lanes) {
  const Path taken{worker.path.frame->code.ops.data() + op.value, worker.path.frame, lanes};
  worker.path.lanes &= ~lanes;
  if (taken.next <= &op) worker.answer_knock(op);
  if (op.is_idle_loop) worker.spin_watch.note_poll(lanes);
  if (taken.next <= &op && worker.spin_watch.must_give_way()) {
    if (worker.spin_watch.sees_deadlock()) throw worker.stop_at(Stop::deadlock, op, lanes);
    worker.spin_watch.turn_starts();
    worker.warp->yielded.push_back(taken);
  } else if (worker.path.lanes == 0) {
    worker.path = taken;
  } else {
    make_ready(*worker.warp, taken);
  }
}

void change_course(Worker& worker, const Op& op, Lanes lanes) {
  switch (op.kind) {
    case Op::branch:
      return take_branch(worker, op, lanes);
    case Op::call:
      return call_function(worker, op, lanes);
    case Op::ret:
      worker.answer_knock(op);
      return return_from_function(worker, lanes);
    case Op::exit:
      return exit_lanes(worker, lanes);
    case Op::barrier:
      return arrive_at_barrier(worker, op, lanes);
    default:
      return join_meeting(worker, op, lanes);
  }
}

// Runs the running path until it comes to the next path, or to an Op that changes its course.
void run_straight(Worker& worker) {
  const Warp& warp = *worker.warp;
  const Op* const meeting_point = warp.ready.empty() ? nullptr : warp.ready.back().next;
  char* const registers = worker.path.frame->registers;
  const Lanes running = worker.path.lanes;
  for (const Op* op = worker.path.next;;) {
    const Lanes lanes = running & (read_as<Lanes>(registers + op->guard) ^ op->guard_flip);
    for (Tool* tool : warp.followers) tool->executes(worker, *op, lanes);
    if (lanes != 0 && op->kind >= Op::branch) {
      worker.path.next = op + 1;
      return change_course(worker, *op, lanes);
    }
    if (lanes != 0) op->run(*op, registers, lanes, worker);
    if (++op == meeting_point) {
      worker.path.next = op;
      return;
    }
  }
}

}  // namespace

void make_ready(Warp& warp, const Path& path) {
  auto place = warp.ready.end();
  while (place != warp.ready.begin() && is_behind(place[-1], path)) --place;
  if (place != warp.ready.begin() && place[-1].next == path.next && place[-1].frame == path.frame) {
    MYTOY_ASSERT((place[-1].lanes & path.lanes) == 0);
    place[-1].lanes |= path.lanes;
  } else {
    warp.ready.insert(place, path);
  }
}

void run_warp(Worker& worker) {
  Warp& warp = *worker.warp;
  worker.spin_watch.turn_starts();
  for (worker.path.lanes = 0;; run_straight(worker)) {
    if (warp.ready.empty()) {
      if (worker.path.lanes == 0) return;
      continue;
    }
    if (worker.path.lanes != 0) make_ready(warp, worker.path);
    worker.path = warp.ready.back();
    warp.ready.pop_back();
    MYTOY_ASSERT((worker.path.lanes & ~warp.alive) == 0);
  }
}

}  // namespace emulator
