// How the emitter's output reads. semantics_test.cpp and random_flow_test.cpp check what it computes.
#include <gmock/gmock.h>

#include <set>

#include "tests/support/ir.hpp"
#include "translator/emit/literals.hpp"
#include "translator/emit/namer.hpp"
#include "translator/emit/opencl.hpp"

namespace rhizome::translator {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

OpenclProgram emitRun(const std::string& text, bool fastMath = false) {
  testing::Ir ir(text);
  OpenclProgram program = emitOpencl(ir.function("run"), fastMath);
  program.arguments.clear();  // They go with the module.
  return program;
}

/// The text of `f`, which may call `work(i32)` and `test(i32)`.
std::string written(const std::string& function) {
  testing::Ir ir("declare void @cl.work(i32)\n declare i1 @cl.test(i32)\n" + function);
  const std::string source = emitOpencl(ir.function("f"), false).source;
  return "\n" + source.substr(source.rfind('\n', source.find(" f(")) + 1);
}

TEST(Emitter, WritesAWholeProgramWithOnlyWhatItUses) {
  EXPECT_EQ("\n" + emitRun(R"(
declare ptr @arg.values()
declare i64 @cl.get_global_id(i32) memory(none)
define void @run() {
  %values = call ptr @arg.values()
  %i.var = call i64 @cl.get_global_id(i32 0)
  %element = getelementptr inbounds {float, float}, ptr %values, i64 %i.var, i32 1
  %old = load float, ptr %element
  %new = fmul float %old, 0.5
  store float %new, ptr %element
  ret void
})")
                       .source,
            R"(
// run, translated from C++ by Rhizome.
#pragma OPENCL FP_CONTRACT OFF

// A C++ pointer is an offset into `heap`, the one buffer.
#define at(Type, address) ((global Type*)(heap + (address)))
typedef float __attribute__((may_alias)) Float;

kernel void run(global uchar* heap, ulong values) {
  ulong i = (ulong)get_global_id(0);
  at(Float, values)[i * 2 + 1] *= 0.5f;
}
)");
}

TEST(Emitter, PassesOnlyWhatEachFunctionNeeds) {
  EXPECT_EQ("\n" + emitRun(R"(
@status = thread_local global i32 7
declare i64 @arg.size()
define i64 @_ZN4GridIiE4sizeEv() noinline {
  %size = call i64 @arg.size()
  ret i64 %size
}
define void @fail(i32 %why) {
  store i32 %why, ptr @status
  ret void
}
define void @run() {
  %size = call i64 @_ZN4GridIiE4sizeEv()
  %why = trunc i64 %size to i32
  call void @fail(i32 %why)
  ret void
})")
                       .source,
            R"(
// run, translated from C++ by Rhizome.

// What each work-item keeps for itself.
typedef struct {
  int status;
} Item;

__attribute__((noinline)) static ulong Grid_size(ulong size) {
  return size;
}

static void fail(private Item* item, int why) {
  item->status = why;
}

kernel void run(global uchar* heap, ulong size) {
  Item item[1] = {{7}};
  ulong size2 = Grid_size(size);
  fail(item, (int)size2);
}
)");
}

TEST(Emitter, ReportsWhatTheDeviceMustOffer) {
  const std::string text = R"(
define void @run() {
  %x = load double, ptr inttoptr (i64 512 to ptr)
  %y = fadd double %x, 1.0
  %bits = bitcast double %y to i64
  %old = atomicrmw add ptr inttoptr (i64 520 to ptr), i64 %bits release
  ret void
})";
  const OpenclProgram program = emitRun(text);
  EXPECT_TRUE(program.needs.doubles && program.needs.longAtomics && program.needs.deviceFence);
  EXPECT_FALSE(program.needs.floats);
  EXPECT_THAT(program.source, AllOf(HasSubstr("cl_khr_fp64"), HasSubstr("FP_CONTRACT OFF"),
                                    HasSubstr("  deviceFence();\n  atom_add(")));
  EXPECT_THAT(emitRun(text, true).source, Not(HasSubstr("FP_CONTRACT")));
}

TEST(Emitter, FencesLocalMemoryToo) {
  const std::string source = emitRun(R"(
define void @run() {
  fence seq_cst
  ret void
})")
                                 .source;
  EXPECT_THAT(source, AllOf(HasSubstr("#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)\n"),
                            HasSubstr("mem_fence(ALL_MEMORY)"), HasSubstr("fence(ALL_MEMORY, memory_order_seq_cst"),
                            HasSubstr("fence(ALL_MEMORY, memory_order_acq_rel"), HasSubstr("  deviceFence();")));
}

TEST(Emitter, WidensIdsBeforeComputingWithThem) {
  for (const std::string query :
       {"get_global_id", "get_global_offset", "get_global_size", "get_local_id", "get_local_size", "get_group_id"}) {
    const std::string callee = "i64 @cl." + query;
    EXPECT_THAT(written("declare " + callee + "(i32) memory(none)\n define void @f() {\n %id = call " + callee +
                        "(i32 0)\n %less = add i64 %id, -5\n store i64 %less, ptr null\n ret void\n}"),
                HasSubstr("(ulong)" + query + "(0) - 5"));
  }
}

TEST(Emitter, WritesACountedLoopWithAnEarlyExit) {
  EXPECT_EQ(written(R"(
define void @f() {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %step]
  %more = icmp slt i32 %i, 10
  br i1 %more, label %body, label %done
body:
  %found = call i1 @cl.test(i32 %i)
  br i1 %found, label %done, label %step
step:
  call void @cl.work(i32 1)
  %next = add nsw i32 %i, 1
  br label %head
done:
  call void @cl.work(i32 2)
  ret void
})"),
            R"(
kernel void f(global uchar* heap) {
  for (int i = 0; i < 10; ++i) {
    bool found = test((uint)i);
    if (found) break;
    work(1u);
  }
  work(2u);
}
)");
}

TEST(Emitter, JoinsTestsAndChainsAlternatives) {
  EXPECT_EQ(written(R"(
declare i32 @arg.a()
declare float @arg.x()
define void @f() {
  %a = call i32 @arg.a()
  %x = call float @arg.x()
  %positive = icmp sgt i32 %a, 0
  br i1 %positive, label %second, label %third
second:
  %large = fcmp oge float %x, 1.0
  br i1 %large, label %third, label %one
third:
  %five = icmp eq i32 %a, 5
  br i1 %five, label %two, label %three
one:
  call void @cl.work(i32 1)
  br label %done
two:
  call void @cl.work(i32 2)
  br label %done
three:
  call void @cl.work(i32 3)
  br label %done
done:
  call void @cl.work(i32 4)
  ret void
})"),
            R"(
kernel void f(global uchar* heap, int a, float x) {
  if (a > 0 && !(x >= 1.0f)) {
    work(1u);
  } else if (a == 5) {
    work(2u);
  } else {
    work(3u);
  }
  work(4u);
}
)");
}

TEST(Emitter, SwapsThroughASpareVariable) {
  EXPECT_EQ(written(R"(
define void @f() {
entry:
  br label %loop
loop:
  %a = phi i32 [1, %entry], [%b, %loop]
  %b = phi i32 [2, %entry], [%a, %loop]
  %again = call i1 @cl.test(i32 %a)
  br i1 %again, label %loop, label %done
done:
  ret void
})"),
            R"(
kernel void f(global uchar* heap) {
  int a = 1;
  int b = 2;
  for (;;) {
    bool again = test((uint)a);
    if (!again) return;
    int next_a = b;
    b = a;
    a = next_a;
  }
}
)");
}

TEST(Emitter, LeavesALoopFromASwitchByGoto) {
  EXPECT_EQ(written(R"(
define void @f() {
entry:
  br label %loop
loop:
  %code = load volatile i8, ptr null
  switch i8 %code, label %step [i8 0, label %done  i8 1, label %work  i8 -1, label %work]
work:
  call void @cl.work(i32 1)
  br label %step
step:
  call void @cl.work(i32 2)
  br label %loop
done:
  call void @cl.work(i32 3)
  ret void
})"),
            R"(
kernel void f(global uchar* heap) {
  for (;;) {
    uchar code = *at(volatile UChar, 0);
    switch (code) {
      case 0: {
        goto join3;
      }
      case 1: case 255: {
        work(1u);
        break;
      }
    }
    work(2u);
  }
  join3:;
  work(3u);
}
)");
}

// Without this, PoCL 3.1 miscompiles one of the graphs of `RandomFlow.Optimised`.
TEST(Emitter, GivesADeadDefaultToTheHighestCase) {
  EXPECT_EQ(written(R"(
define void @f() {
entry:
  %code = load volatile i8, ptr null
  switch i8 %code, label %never [i8 2, label %two  i8 0, label %done  i8 1, label %one]
one:
  call void @cl.work(i32 1)
  br label %done
two:
  call void @cl.work(i32 2)
  br label %done
never:
  unreachable
done:
  call void @cl.work(i32 3)
  ret void
})"),
            R"(
kernel void f(global uchar* heap) {
  uchar code = *at(volatile UChar, 0);
  switch (code) {
    case 1: {
      work(1u);
      break;
    }
    case 0: {
      break;
    }
    default: {
      work(2u);
      break;
    }
  }
  work(3u);
}
)");
}

TEST(Emitter, KeepsALoadAheadOfAStore) {
  EXPECT_EQ(written(R"(
define void @f() {
  %pair = alloca [2 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %pair, i64 1
  %old = load i32, ptr addrspace(5) %pair
  %other = load i32, ptr addrspace(5) %second
  store i32 %other, ptr addrspace(5) %pair
  store i32 %old, ptr addrspace(5) %second
  ret void
})"),
            R"(
kernel void f(global uchar* heap) {
  uchar pair[8] __attribute__((aligned(4)));
  int old = *atPrivate(Int, pair);
  *atPrivate(Int, pair) = atPrivate(Int, pair)[1];
  atPrivate(Int, pair)[1] = old;
}
)");
}

TEST(Emitter, KeepsManyChecksShallow) {
  std::string text = "define void @f() {\n br label %check0\n";
  for (int check = 0; check < 300; ++check) {
    const std::string number = std::to_string(check);
    text += "check" + number + ":\n %ok" + number + " = call i1 @cl.test(i32 0)\n br i1 %ok" + number +
            ", label %check" + std::to_string(check + 1) + ", label %done\n";
  }
  text += "check300:\n br label %done\n done:\n call void @cl.work(i32 0)\n ret void\n}";
  EXPECT_THAT(written(text), Not(HasSubstr(std::string(20, ' '))));
}

TEST(Literals, ReadBackAsTheSameBits) {
  const auto real = [](auto value) { return spell(floatLiteral(llvm::APFloat(value))); };
  EXPECT_EQ(real(0.1F), "0.1f");
  EXPECT_EQ(real(3.0F), "3.0f");
  EXPECT_EQ(real(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(real(-0.0), "-0.0");
  EXPECT_EQ(real(1e300), "1e+300");
  EXPECT_EQ(real(std::numeric_limits<float>::denorm_min()), "as_float(1u)");
  EXPECT_EQ(real(-std::numeric_limits<double>::infinity()), "as_double(0xfff0000000000000UL)");
  EXPECT_EQ(spell(integerLiteral(llvm::APInt::getSignedMinValue(64), Sign::Signed)), "LONG_MIN");
  EXPECT_EQ(spell(withoutSuffix(integerLiteral(llvm::APInt::getMaxValue(32), Sign::Unsigned))), "0xffffffffu");
}

TEST(Namer, KeepsTheSourcesNamesWhereOpenclAllows) {
  Namer namer;
  const std::pair<const char*, const char*> names[] = {{"depth.0.i", "depth"},
                                                       {"depth.var", "depth2"},
                                                       {"depth2", "depth2_2"},
                                                       {"ns::Grid<pair<a, b>>::at", "ns_Grid_at"},
                                                       {"half", "my_half"},
                                                       {"float4", "float4_"},
                                                       {"dot", "dot_"},
                                                       {"get_global_id", "my_get_global_id"},
                                                       {"M_PI", "my_M_PI"},
                                                       {"größe", "gr_e"},
                                                       {"", "v"},
                                                       {"__range1", "range1"}};
  for (const auto& [hint, name] : names) EXPECT_EQ(namer.unique(hint), name);
}

TEST(Namer, NumbersACapitalWithoutMakingAMacroOfIt) {
  Namer namer;
  for (const char* name : {"P", "my_P2", "my_P3"}) EXPECT_EQ(namer.unique("P"), name);
}

TEST(Namer, FindsANewNameHoweverOftenAHintIsRepeated) {
  std::vector<std::string> hints = {"", "CL", "my_P", "mul", "int2x", "float", "get_x_t", "vload", "a_event", "größe"};
  const std::string letters = "AMPVZaltv_029";
  for (const char first : letters) {
    hints.push_back({first});
    for (const char second : letters) hints.push_back({first, second});
  }
  Namer namer;
  std::set<std::string> names;
  for (const std::string& hint : hints) {
    for (int turn = 0; turn < 25; ++turn) {
      const std::string name = namer.unique(hint);
      EXPECT_TRUE(names.insert(name).second) << name;
      EXPECT_THAT(name, Not(::testing::MatchesRegex("[A-Z][A-Z0-9_]+|mul24|int2x2")));
    }
  }
}

}  // namespace
}  // namespace rhizome::translator
