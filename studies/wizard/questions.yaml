# What the wizard offers beyond the hiring study's questions. The wording has not been validated.
scales:
  - {name: acceptance, label: Acceptance of the decisions}
  - {name: helpfulness, label: Helpfulness}
  - {name: task_load, label: Task load}
  - {name: experience, label: User experience}

questionnaires:
  - name: experience
    intro: Now think of the task as a whole. How far do you agree?
    shuffle: true
    items:
      - {name: acceptance_same, scale: acceptance, text: I came round to the model's view.}
      - name: acceptance_overrule
        scale: acceptance
        reversed: true
        text: Given the chance, I would overrule several of the model's decisions.
      - name: acceptance_defend
        scale: acceptance
        text: I would defend the model's decisions to others.
      - name: helpfulness_judge
        scale: helpfulness
        text: What I was shown helped me to judge the applications.
      - name: helpfulness_alone
        scale: helpfulness
        reversed: true
        text: I would have done just as well with the applications alone.
      - name: helpfulness_noticed
        scale: helpfulness
        text: What I was shown drew my attention to things that I would have missed.
      - {name: task_load_think, scale: task_load, text: The task took a lot of concentration.}
      - name: task_load_quick
        scale: task_load
        reversed: true
        text: I could make up my mind quickly and easily.
      - {name: task_load_much, scale: task_load, text: Each page had too much to take in.}
      - {name: experience_pleasant, scale: experience, text: The pages were pleasant to work with.}
      - name: experience_lost
        scale: experience
        reversed: true
        text: I often had to search for what I needed.
      - {name: experience_again, scale: experience, text: I would happily use such a tool again.}

# For a qualitative study, by the questionnaire that each joins.
open_questions:
  decision:
    - name: decision_thoughts
      kind: text
      text: In your own words, what do you make of this decision?
  recall:
    - name: model_in_own_words
      kind: text
      text: How would you describe to a colleague the way that this model decides?
    - name: surprises
      kind: text
      required: false
      text: What, if anything, surprised or troubled you?
