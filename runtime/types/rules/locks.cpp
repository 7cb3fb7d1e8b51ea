// The rules for mutexes and condition variables. None has a value: a copy is a new one, and any two compare equal.
#include <pthread.h>

#include "runtime/types/rules/rules.hpp"

namespace rhizome::runtime {
namespace {

/// `isLocked` takes the glibc structure that the class consists of.
template <class Native, class IsLocked>
void describeLock(PlanBuilder& builder, IsLocked isLocked) {
  // One that no kernel names may be in use on the host, and is left alone.
  if (builder.plans().isOwnedOnly()) throw CopyError("it is a mutex");
  builder.setRule({.shape = Shape::Reference}, [=](const Memory& memory, Address at, Tracer&) {
    if (isLocked(memory.read<Native>(at)))
      throw CopyError("the mutex is locked, and a copy of it could never be unlocked; unlock it first");
  });
}

}  // namespace

void describeMutex(PlanBuilder& builder) {
  describeLock<pthread_mutex_t>(builder, [](const pthread_mutex_t& mutex) { return mutex.__data.__lock != 0; });
  builder.addSelector({offsetof(pthread_mutex_t, __data.__kind), sizeof(int)});  // Whether it is recursive.
}

void describeSharedMutex(PlanBuilder& builder) {
  // The lowest bit only says which side had it last. The others count readers and writers.
  describeLock<pthread_rwlock_t>(builder, [](const pthread_rwlock_t& lock) { return lock.__data.__readers > 1; });
}

void describeConditionVariable(PlanBuilder& builder) { builder.setOpaque(); }

}  // namespace rhizome::runtime
