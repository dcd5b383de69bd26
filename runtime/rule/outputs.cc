#include "opforge/rule/outputs.h"

#include <cstdint>
#include <span>

#include "opforge/core/descriptor.h"
#include "opforge/ir/unify.h"
#include "opforge/rule/lists.h"
#include "opforge/rule/messages.h"
#include "opforge/rule/run.h"
#include "opforge/rule/tensors.h"

namespace opforge::rule {
namespace {

List<Tensor> Flat(Tensor result) {
  return IsTensor(result) ? MakeList<Tensor>({result}) : Fields(result);
}

bool IsLeftOut(Tensor output) { return !IsTensor(output) && Fields(output).size == 0; }

void CheckOutput(const Output& output, Tensor given) {
  if (IsLeftOut(given)) {
    if (!output.optional) Fail("it gives nothing for the output {}", {Borrow(output.name)});
  } else if (!IsTensor(given)) {
    Fail("the output {} cannot be the tuple {}", {Borrow(output.name), given});
  } else if (const Run& run = Run::Current(); output.aliases >= 0 && !run.stands_in()) {
    const Optional<Tensor> input = run.optional_input(output.aliases);
    if (input.present && !IsAlike(*input.value, *given) &&
        !UnifyTypes(TypeOf(input.value), TypeOf(given)).ok()) {
      Fail("the output {} aliases {}, so it must be {}, not {}",
           {Borrow(output.name), NameOf(input.value), input.value, given});
    }
  }
}

}  // namespace

Tensor OutputAt(Tensor result, Int index, Str name) {
  const List<Tensor> outputs = Flat(result);
  if (index >= outputs.size || IsLeftOut(outputs.data[index])) {
    Fault("the call leaves out its output {}", {name});
  }
  return outputs.data[index];
}

List<Tensor> OutputsFrom(Tensor result, Int index) { return Slice(Flat(result), index, INT64_MAX); }

Tensor OrOmitted(Optional<Tensor> output) { return output.present ? output.value : Pack({}); }

Tensor HeldToOutputs(std::span<const Output> outputs, Tensor result) {
  const Int count = std::ssize(outputs);
  const bool is_open = outputs.back().tuple;
  if (count == 1 && !is_open && IsTensor(result)) {
    CheckOutput(outputs[0], result);
    return result;
  }
  const List<Tensor> given = Flat(result);
  List<Tensor> flat = given;
  if (is_open && flat.size == count && !IsTensor(At(flat, -1))) {
    flat = Concat(Slice(flat, 0, -1), Fields(At(flat, -1)));
  }
  if (!is_open && flat.size > count) {
    Fail("it gives {} results, but has only {} outputs", {flat.size, count});
  }
  for (Int i = 0; i < flat.size || i < count - (is_open ? 1 : 0); ++i) {
    CheckOutput(outputs[i < count ? i : count - 1], i < flat.size ? flat.data[i] : Pack({}));
  }
  while (!is_open && flat.size > 1 && IsLeftOut(At(flat, -1))) --flat.size;
  if (!is_open && flat.size == 1) return flat.data[0];
  const bool is_same = !IsTensor(result) && flat.data == given.data && flat.size == given.size;
  return is_same ? result : Pack(flat);
}

}  // namespace opforge::rule
