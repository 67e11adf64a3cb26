"""Words that say little about what a message is about."""

ENGLISH = set(
    "a about also am an and any are as at be been but by can could d did do does doing for from get give go going "
    "got had has have he hello her here hey hi him his how i id if ill im in into is it its ive just know let lets "
    "like ll m may me might mine my need needs now of oh ok okay on or our please re s she should so some something "
    "t tell than thank thanks that thats the their them then there theres these they theyre this those to um us ve "
    "very want wanna wants was we well were what whats which will with would you youd your youre customer customers "
    "user asks says wishes".split()
)
CHINESE = (
    "怎么样 怎么 如何 什么 请问 一下 谢谢 你好 您好 麻烦 可以 需要 知道 告诉 用户 客户 顾客 这个 那个 我们 "
    "我 你 您 他 她 的 了 吗 呢 吧 啊 呀 请 想 要 帮 是 在 和 那 这 就 也 还 给"
).split()
