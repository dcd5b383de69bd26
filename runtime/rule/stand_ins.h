// StandIns: ranks to try in place of unknown ones.
//
// A rule that reads the shape of a tensor of unknown rank goes on with a stand-in, only to find the
// number and the dtypes of its results. If it refuses the stand-ins, it is run again with others.

#ifndef OPFORGE_RULE_STAND_INS_H_
#define OPFORGE_RULE_STAND_INS_H_

#include <vector>

#include "opforge/core/type.h"
#include "opforge/rule/values.h"

namespace opforge::rule {

class StandIns {
 public:
  // Whether the current attempt has taken any.
  bool used() const { return taken_ > 0; }

  // The shape for the next tensor of unknown rank that the rule reads.
  List<Dim> Take();

  // Starts another attempt, after one that was refused. False if none is left.
  bool Retry();

 private:
  bool NextRanks();

  // For each tensor in the order of reading, an index into the ranks that are tried.
  std::vector<int> choices_;
  int taken_ = 0;
  int attempt_ = 0;
  // Dims are first unknown, and then 1 for the rules that need numbers.
  bool with_ones_ = false;
};

// `type` with the rank of each tensor in it unknown.
Type WithoutRanks(const Type& type);

}  // namespace opforge::rule

#endif  // OPFORGE_RULE_STAND_INS_H_
