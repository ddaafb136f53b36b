{# The keys that name the user's node `x`, in the order of their words. Any other may hold a secret.
   A way to reach someone names only a node that stands for it, as the label tells. #}
COLLECT {
  UNWIND [
    ['(first|given|fore|last|family|sur)?_?name', '.*'],
    ['title|label|(full|display|user|screen)_?name|handle|symbol|subject', '.*'],
    ['(street|full)?_?address|street', '.*(address|location|place)'],
    ['(tele)?phone_?(no|number)?|number', '.*(phone|mobile)'],
    ['email_?(address)?|address', '.*mail'],
    ['(area|post|zip|country)?_?code', '.*(area|postcode|zipcode|country|airport)'],
    ['type|category|date|make|model', '.*'],
    ['id', '.*']
  ] AS rule
  WITH rule WHERE any(label IN labels(x) + [''] WHERE toLower(label) =~ rule[1])
  WITH COLLECT {
    UNWIND keys(x) AS key WITH key WHERE toLower(key) =~ rule[0]
    RETURN key ORDER BY toLower(key) =~ '(last|family|sur|date).*', key
  } AS found WHERE found <> []
  RETURN found
}[0]
