{% macro groups_outputs() %}
    {{ return({
        'results': ['group_ledger', 'group_maps', 'zone_groups'],
        'metrics': ['group_metrics'],
        'ledgers': ['group_ledger'],
        'functions': [group_functions],
    }) }}
{% endmacro %}
