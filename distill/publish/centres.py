"""Where an encoder puts text that is about nothing in particular.

Some encoders give any two texts a cosine of 0.75, others 0.05. Measured from these centres,
unrelated texts score near zero with all of them, so one set of weights and one floor will do.
"""

from functools import cache

import numpy as np

from distill.models.embedder import Embedder
from distill.models.encoders import EncoderSpec, Vectors, prefix_for
from distill.models.encoders.loading import load_encoder

_QUESTIONS = """What did she say about it?
When did that happen?
Can you help me with something?
How much does it cost?
Where is the nearest one?
Who was there with him?
Why is the sky red at dusk?
What is the number again?
How do I change it?
Which one is better for us?
What are they planning to do?
Is there anything I should know?
What kind of things does he like?
Tell me about the history of glass.
How long has it been going on?
I need the details of the last one.
What does this word mean?
Show me how the engine works.
Did they ever finish the project?
How many people live on the island?
What should we bring along?
Is it safe to leave it overnight?
Explain the difference between the two.
What is her favourite?""".splitlines()
_STATEMENTS = """user: Hello, I have a question about something.
assistant: Of course, I can help with that. What would you like to know?
Ana: That sounds great, thanks for telling me!
Tom: We went there last week and it was better than I expected.
user: Yes, that is right.
assistant: It has been updated, and you will hear from us in three days.
Lee: I have been busy with a few things lately.
Sam: The river floods the lower fields each spring.
user: It stopped working this morning and I do not know why.
assistant: There are two options, and the second costs a little more.
Kim: My neighbour lent me a ladder for the afternoon.
Joe: They are thinking of starting again next year.
The committee met on Tuesday and agreed on the plan.
Copper conducts heat better than iron.
user: No, I would rather keep the old one.
assistant: You are welcome. Is there anything else?
Mia: Here is a picture of what we made.
Ben: It means a lot to me, and I am proud of it.
The user mentioned a change and asked what happens next.
People often ask how long it takes.
user: Could you send that to me in writing?
assistant: The total comes to 48, including the fee.
Eva: The second chapter is slower than the first.
Max: I left it on the table by the window.""".splitlines()


def centres(embed: Embedder) -> Vectors:
    """Two rows: the mean of ordinary queries, and the mean of ordinary documents."""
    documents = embed(_STATEMENTS, None)
    if embed.spec.backend == "openai":  # which encodes queries as it does documents, for a fee
        queries = embed([prefix_for(embed.spec.model, "query") + q for q in _QUESTIONS], None)
    else:
        queries = _encoded_questions(embed.spec)
    return np.stack([queries.mean(axis=0), documents.mean(axis=0)])


@cache
def _encoded_questions(spec: EncoderSpec) -> Vectors:
    return load_encoder(spec).encode(_QUESTIONS, "query")
