#include "isa/machine/leftovers.h"

#include <gtest/gtest.h>

namespace fermisim::isa {
namespace {

constexpr Predicate kAlways{}, kIf{0, false}, kUnless{0, true};

Op op_of(Opcode opcode, Predicate guard) {
  Op op;
  op.opcode = opcode;
  op.guard = guard;
  return op;
}

Op write(Predicate guard, Opcode opcode = Opcode::Mov) {
  Op op = op_of(opcode, guard);
  op.dst_count = 1;
  op.dst[0] = 5;
  return op;
}

Op read(Predicate guard) {
  Op op = op_of(Opcode::St, guard);
  op.src_count = 1;
  op.src[0].index = 5;
  return op;
}

Op set_guard(Predicate guard = kAlways) {
  Op op = op_of(Opcode::Setp, guard);
  op.predicate_out = 0;
  return op;
}

Op branch(uint32_t target) {
  Op op = op_of(Opcode::Bra, kIf);
  op.target = target;
  return op;
}

bool inherits_register(const std::vector<Op>& code) { return read_before_written(code).registers[5]; }

TEST(Leftovers, ARegisterMustBeWrittenOnEveryPath) {
  EXPECT_FALSE(inherits_register({write(kAlways), read(kAlways)}));
  EXPECT_TRUE(inherits_register({read(kAlways), write(kAlways)}));
  EXPECT_TRUE(inherits_register({write(kAlways, Opcode::Step), read(kAlways)}));
  EXPECT_TRUE(inherits_register({set_guard(), branch(3), write(kAlways), read(kAlways)}));
  EXPECT_FALSE(inherits_register({set_guard(), write(kAlways), read(kAlways), branch(2)}));
}

TEST(Leftovers, AGuardedWriteServesOnlyReadsUnderTheSameGuard) {
  EXPECT_FALSE(inherits_register({set_guard(), write(kIf), read(kIf)}));
  EXPECT_TRUE(inherits_register({set_guard(), write(kIf), read(kAlways)}));
  EXPECT_TRUE(inherits_register({set_guard(), write(kIf), read(kUnless)}));
  EXPECT_TRUE(inherits_register({set_guard(), write(kIf), set_guard(), read(kIf)}));
  EXPECT_TRUE(inherits_register({set_guard(), branch(3), write(kIf), read(kIf)}));
}

TEST(Leftovers, PredicatesCountToo) {
  EXPECT_TRUE(read_before_written({write(kIf)}).predicates[0]);
  EXPECT_TRUE(read_before_written({set_guard(), write(kIf)}).predicates.none());
  EXPECT_TRUE(read_before_written({set_guard({1, false}), write(kIf)}).predicates[0]);
}

}  // namespace
}  // namespace fermisim::isa
